import type { Audit, AuditData } from "../../model/audit.js";
import type { Clock } from "../../model/clock.js";
import type { Connector } from "../../model/connector.js";
import type { DoorClient, DoorControls } from "../../model/door.js";
import type { EnergyView } from "../../model/energy.js";
import type { FindHandler } from "../../model/handler.js";
import type { State } from "../../model/kinds.js";
import type { Source } from "../../model/source.js";
import type { EngineContext } from "../engine/context.js";

/** A real door over a database in memory, which can reach no device. */
export interface Sandbox
  extends Pick<EngineContext, "log" | "events" | "home" | "view" | "keyValues" | "words" | "weather"> {
  audit: Audit;
  controls: DoorControls;
  energy: Pick<EnergyView, "factsAt">;
  bind(source: Source): DoorClient;
  /** Starts the room controller afresh, as a start of the daemon does. */
  startRooms(): void;
  stopRooms(): void;
  /** Gives or ends an allowance as recorded. The approvals that earned it may lie before the replay. */
  redoAllowance(change: AuditData["allowance"]): void;
  /** Resolves once all that can happen with no time passing has happened. */
  settle(): Promise<void>;
  isWriting(): boolean;
  stop(): Promise<void>;
}

/** `variables` are the house variables' first values. */
export type OpenSandbox = (options: {
  clock: Clock;
  connector: Connector;
  variables: State;
  handlers: FindHandler;
}) => Promise<Sandbox>;
