import type { OpenCommand } from "../model/access.js";
import type { Clock } from "../model/clock.js";
import type { Command, Endpoint } from "../model/command.js";
import type { Log } from "../model/log.js";
import type { Admission } from "./admission.js";
import type { Connections } from "./connections.js";
import type { HttpSettings } from "./settings.js";
import type { Turns } from "./turns.js";

/** All that can be called. */
export interface CallTable {
  commands: readonly Command[];
  openCommands: readonly OpenCommand[];
  endpoints: readonly Endpoint[];
}

/** What HTTP and the WebSocket share. */
export interface TransportParts {
  table: CallTable;
  admission: Admission;
  connections: Connections;
  turns: Turns;
  settings: HttpSettings;
  /** Differs whenever the tokens or their second factors do. */
  accessMark(): string;
  clock: Clock;
  log: Log;
}
