import { describeParams } from "../model/action.js";
import type { Sender, SendOutcome } from "../model/connector.js";
import type { Device } from "../model/device.js";
import { formatDuration, SECOND_MS } from "../model/duration.js";
import { messageOf } from "../model/errors.js";
import type { HandlerOutcome } from "../model/handler.js";
import type { State } from "../model/kinds.js";
import type { ActionRecord } from "../model/records.js";
import { passesKillSwitch } from "../policy/checks.js";
import type { Assessment } from "./assessor.js";
import type { DoorContext } from "./context.js";

export type Conclusion = Pick<ActionRecord, "outcome" | "reason" | "detail" | "confirmedBy" | "data">;
type Conclude = (conclusion: Conclusion) => void;

const HANDLER_TIMEOUT_MS = 10 * SECOND_MS;
const CONCLUDED = new Error("The door has its answer.");

export const INTERRUPTED: Conclusion = {
  outcome: "unconfirmed",
  reason: "interrupted",
  detail: "The daemon stopped before the outcome was known. It is not sent again.",
};

export const STOPPED: Conclusion = {
  outcome: "failed",
  reason: "kill_switch",
  detail: "The kill switch was engaged just before it was sent.",
};

export function confirmation(
  { request, params }: Pick<ActionRecord, "request" | "params">,
  byBridge: boolean,
): Conclusion {
  const values = describeParams(params);
  return byBridge
    ? {
        outcome: "executed",
        reason: "ok",
        confirmedBy: "bridge",
        detail: `Only the bridge confirmed ${values} for ${request.device}.`,
      }
    : {
        outcome: "executed",
        reason: "ok",
        confirmedBy: "device",
        detail: `${request.device} confirmed ${values}.`,
      };
}

function failureOf({ status, detail }: Exclude<SendOutcome, { status: "sent" }>): Conclusion {
  if (status === "not_sent") return { outcome: "failed", reason: "unavailable", detail };
  return { outcome: status === "refused" ? "failed" : "unconfirmed", reason: "connector_error", detail };
}

/** Sends permitted requests. It is the only holder of the connectors' `send`, and the only one to run a handler. */
export class Dispatcher {
  private readonly flights = new Map<string, { assessment: Assessment; conclude: Conclude }>();
  /** By device: the action that is being executed, from its intent to its conclusion. */
  private readonly commands = new Map<string, { actionId: string; sent: boolean }>();
  private readonly sustained = new Map<string, string>();

  constructor(
    private readonly door: DoorContext,
    private readonly sender: Sender,
  ) {}

  /** Marks a device as busy with an action, or as free again if `actionId` is undefined. */
  occupy(device: string, actionId: string | undefined): void {
    if (actionId) this.commands.set(device, { actionId, sent: false });
    else if (this.commands.delete(device)) this.sustain(device);
  }

  /** The action on a device that has an intent and has not been sent yet. */
  unsent(device: string): string | undefined {
    const command = this.commands.get(device);
    return command?.sent ? undefined : command?.actionId;
  }

  /** Concludes a command as executed. Returns false if it has already concluded, as after a timeout. */
  confirm(actionId: string, byBridge: boolean): boolean {
    const flight = this.flights.get(actionId);
    if (!flight) return false;
    const { submission, candidate } = flight.assessment;
    flight.conclude(confirmation({ request: submission.request, params: candidate.params }, byBridge));
    return true;
  }

  interruptAll(): void {
    for (const { conclude } of this.flights.values()) conclude(INTERRUPTED);
  }

  /** One attempt, under a hard timeout. It never rejects. */
  send(assessment: Assessment): Promise<Conclusion> {
    const { submission, facts, handler } = assessment;
    if (this.door.switchState.engaged && facts.tier > 0 && !passesKillSwitch(facts.grants))
      return Promise.resolve(STOPPED);
    const device = handler ? undefined : facts.device;
    const timeoutMs = device ? this.door.timeoutMs(device.id) : (handler?.timeoutMs ?? HANDLER_TIMEOUT_MS);
    return new Promise((resolve) => {
      const done = new AbortController();
      const conclude: Conclude = (conclusion) => {
        if (done.signal.aborted) return;
        cancelTimeout();
        this.flights.delete(submission.id);
        resolve(conclusion);
        done.abort(CONCLUDED);
      };
      const cancelTimeout = this.door.clock.after(timeoutMs, () => {
        const detail = `${facts.device?.id ?? "It"} did not confirm within ${formatDuration(timeoutMs)}. It may still happen.`;
        conclude({ outcome: "unconfirmed", reason: "timeout", detail });
      });
      this.flights.set(submission.id, { assessment, conclude });
      const attempt = device
        ? this.command(device, assessment, done.signal)
        : this.handle(assessment, done.signal);
      attempt.then(
        (conclusion) => conclusion && conclude(conclusion),
        (error: unknown) => conclude(failureOf({ status: "unknown", detail: messageOf(error) })),
      );
    });
  }

  /** Tells a device's connector which lease to keep alive. A lease is passed on only once no command is under way. */
  sustain(id: string): void {
    const device = this.door.home.device(id);
    const timer = device && this.door.records.timer(device);
    if (!device || (timer && this.commands.has(id))) return;
    const terms = timer ? JSON.stringify(this.door.records.leases(id)) : "none";
    if (terms === this.sustained.get(id)) return;
    this.sustained.set(id, terms);
    try {
      this.sender.sustain?.(id, timer);
    } catch (error) {
      this.door.log.error({ err: error, device: id }, "The connector failed to take note of a lease.");
    }
  }

  /** Sends a command to a device. Returns undefined if it was sent, since the device's reports then conclude it. */
  private async command(
    device: Device,
    { submission, candidate }: Assessment,
    done: AbortSignal,
  ): Promise<Conclusion | undefined> {
    this.commands.set(device.id, { actionId: submission.id, sent: true });
    const timer = this.door.records.timer(device);
    // The command may arm a watchdog, so make the next `sustain` call the connector even if the lease is unchanged.
    if (timer) this.sustained.delete(device.id);
    const outcome = await this.sender.send(device.id, { params: candidate.params as State, timer }, done);
    return outcome.status === "sent" ? undefined : failureOf(outcome);
  }

  private async handle(
    { candidate, facts, handler, call }: Assessment,
    done: AbortSignal,
  ): Promise<Conclusion> {
    const outcome: HandlerOutcome | undefined = await (facts.grants.includes("restore")
      ? handler?.undo?.restore(call, done)
      : handler?.run(call, done));
    if (!outcome)
      return failureOf({ status: "not_sent", detail: `Nothing here can carry out ${candidate.action}.` });
    if (outcome.status !== "done") return failureOf(outcome);
    return {
      outcome: facts.tier === 0 ? "observed" : "executed",
      reason: "ok",
      detail: outcome.detail ?? "Done.",
      data: outcome.data,
    };
  }
}
