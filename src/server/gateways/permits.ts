import { z } from "zod";
import { actionRequest, outcome, result } from "../../model/action.js";
import type { Clock } from "../../model/clock.js";
import { type Command, defineCommand } from "../../model/command.js";
import type { DoorView, Permits } from "../../model/door.js";
import { duration, formatDuration } from "../../model/duration.js";
import { CallError } from "../../model/errors.js";
import type { Events } from "../../model/events.js";
import { type CardStatus, LONGEST_WAIT_MS } from "../../model/gateway.js";
import { approval } from "../../model/oversight.js";
import { type Caller, type Role, type Source, sourceKey, sourceOf } from "../../model/source.js";

export const GATEWAYS: readonly Role[] = ["gateway", "owner"];

export const reportedOutcome = outcome.extract(["executed", "failed", "unconfirmed"]);

/** An owner may try a gateway with their own token. It is still a program that asks, and never a person. */
export function asGateway({ name }: Caller): Caller {
  return { name, role: "gateway" };
}

export function isFrom(source: Source | undefined, caller: Caller): boolean {
  return source?.kind === "gateway" && sourceKey(source) === sourceKey(sourceOf(caller));
}

export function permitCommands(permits: Permits): Command[] {
  return [
    defineCommand({
      name: "gateway.decide",
      summary: "Ask whether the caller may do something itself. A permit must be reported",
      route: { method: "POST", path: "/v1/decide" },
      roles: GATEWAYS,
      input: actionRequest,
      output: result,
      run: (request, caller) => permits.decide(asGateway(caller), request),
    }),
    defineCommand({
      name: "gateway.report",
      summary: "Say what became of a permit. Only a failure gives its caps back",
      route: { method: "POST", path: "/v1/report" },
      roles: GATEWAYS,
      input: z.strictObject({ id: z.string(), outcome: reportedOutcome }),
      output: result,
      run: (report, caller) => permits.report(asGateway(caller), report.id, report.outcome),
    }),
  ];
}

export interface WaitNeeds {
  view: Pick<DoorView, "approval">;
  events: Events;
  clock: Clock;
  /** Aborts when the daemon stops, which no wait may hold up. */
  stopping: AbortSignal;
}

function untilResolved(id: string, timeoutMs: number, gone: AbortSignal, needs: WaitNeeds): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      stopTimer();
      stopListening();
      for (const signal of [gone, needs.stopping]) signal.removeEventListener("abort", finish);
      resolve();
    };
    const stopTimer = needs.clock.after(timeoutMs, finish);
    const stopListening = needs.events.on("approval.updated", (card) => {
      if (card.id === id && card.status !== "waiting") finish();
    });
    for (const signal of [gone, needs.stopping]) signal.addEventListener("abort", finish);
  });
}

export function waitCommand(needs: WaitNeeds): Command {
  const statusOf = (id: string, caller: Caller): CardStatus => {
    if (needs.stopping.aborted)
      throw new CallError("unavailable", "Hearthgate is stopping. Ask again shortly.");
    const card = needs.view.approval(id);
    if (!card || !isFrom(card.source, caller))
      throw new CallError("not_found", "This token has no such card.");
    return { id, status: card.status, expires_at: card.expires_at };
  };
  const tooLong = `must be at most ${formatDuration(LONGEST_WAIT_MS)}. To wait longer, ask again`;
  return defineCommand({
    name: "gateway.wait",
    summary: "Wait until a person has answered one of the caller's own cards",
    route: { method: "GET", path: "/v1/approvals/:id/wait" },
    roles: GATEWAYS,
    input: z.strictObject({
      id: z.string(),
      timeout: duration.refine((timeoutMs) => timeoutMs <= LONGEST_WAIT_MS, tooLong).prefault("30s"),
    }),
    output: approval.pick({ id: true, status: true, expires_at: true }),
    async run({ id, timeout }, caller, gone) {
      if (statusOf(id, caller).status === "waiting" && timeout > 0)
        await untilResolved(id, timeout, gone, needs);
      return statusOf(id, caller);
    },
  });
}
