import { z } from "zod";
import { actionName, params } from "../../model/action.js";
import { type Cancel, type Clock, every } from "../../model/clock.js";
import { type Command, defineCommand, type Endpoint } from "../../model/command.js";
import type { DoorView, ReportedOutcome } from "../../model/door.js";
import { SECOND_MS } from "../../model/duration.js";
import { CallError } from "../../model/errors.js";
import { toolActionPrefix, type UndoCall } from "../../model/gateway.js";
import type { ActionHandler, HandlerCall, HandlerOutcome } from "../../model/handler.js";
import type { Caller } from "../../model/source.js";
import { GATEWAYS, isFrom, reportedOutcome } from "./permits.js";

// An undo is offered by its id alone, and a proxy must claim it before it learns the call. So an offer that
// nobody claims surely did not run, a laptop that wakes late runs nothing, and a revoked token gets nothing.

const CLAIM_WITHIN_MS = 5 * SECOND_MS;
const RUN_WITHIN_MS = 60 * SECOND_MS;
const HEARTBEAT_MS = 30 * SECOND_MS;
const MAX_LISTENERS_PER_TOKEN = 64;

const OUTCOMES: Readonly<Record<ReportedOutcome, HandlerOutcome>> = {
  executed: { status: "done", detail: "The proxy ran the compensating call." },
  failed: { status: "not_sent", detail: "The proxy could not pass the compensating call to its server." },
  unconfirmed: { status: "unknown", detail: "The server did not confirm the compensating call." },
};

interface Listener {
  caller: Caller;
  idPrefix: string;
  write(line: string): void;
  close(): void;
}

interface Offer {
  call: UndoCall;
  tokenName: string;
  claimed: boolean;
  finish(outcome: HandlerOutcome): void;
}

/** How the door's undo of a tool call reaches the proxy that made the call. Nothing else travels this way. */
export class UndoChannel {
  private readonly listeners = new Set<Listener>();
  private readonly offers = new Map<string, Offer>();

  constructor(
    private readonly view: Pick<DoorView, "action">,
    private readonly clock: Clock,
  ) {}

  handlerFor(action: string): ActionHandler | undefined {
    if (!action.startsWith(toolActionPrefix())) return undefined;
    return { timeoutMs: RUN_WITHIN_MS, run: (call, deadline) => this.offer(action, call, deadline) };
  }

  /** A stream with the id of an undo on each line. While it is open, the proxy counts as connected. */
  listen(caller: Caller, idPrefix: string): ReadableStream<Uint8Array> {
    if (
      [...this.listeners].filter((one) => one.caller.name === caller.name).length >= MAX_LISTENERS_PER_TOKEN
    )
      throw new CallError("too_many", `A token may have ${MAX_LISTENERS_PER_TOKEN} proxies connected.`);
    let leave: Cancel;
    return new ReadableStream({
      start: (stream) => {
        const write = (line: string): void => stream.enqueue(Buffer.from(`${line}\n`));
        const close = (): void => {
          leave();
          stream.close();
        };
        const listener = { caller, idPrefix, write, close };
        const stopHeartbeat = every(this.clock, HEARTBEAT_MS, () => write(""));
        leave = () => {
          stopHeartbeat();
          this.listeners.delete(listener);
        };
        this.listeners.add(listener);
        write("");
      },
      cancel: () => leave(),
    });
  }

  claim(caller: Caller, id: string): UndoCall {
    const offer = this.offerTo(caller, id);
    if (offer.claimed) throw new CallError("conflict", "Another proxy has claimed this undo.");
    offer.claimed = true;
    return offer.call;
  }

  report(caller: Caller, id: string, outcome: ReportedOutcome): void {
    const offer = this.offerTo(caller, id);
    if (!offer.claimed) throw new CallError("conflict", "Claim this undo before you report it.");
    offer.finish(OUTCOMES[outcome]);
  }

  close(): void {
    for (const listener of this.listeners) listener.close();
    for (const offer of this.offers.values()) giveUp(offer);
  }

  private offerTo(caller: Caller, id: string): Offer {
    const offer = this.offers.get(id);
    if (offer?.tokenName !== caller.name)
      throw new CallError("not_found", "This token is offered no such undo.");
    return offer;
  }

  private async offer(action: string, call: HandlerCall, deadline: AbortSignal): Promise<HandlerOutcome> {
    const parent = call.reversalOf === undefined ? undefined : this.view.action(call.reversalOf);
    if (!parent)
      return { status: "not_sent", detail: "A tool is called through its MCP proxy, not from here." };
    const listeners = [...this.listeners].filter(
      ({ caller, idPrefix }) => isFrom(parent.source, caller) && parent.id.startsWith(idPrefix),
    );
    if (listeners.length === 0) {
      const detail = `The MCP proxy of "${parent.source.name}" that made this call is not connected. Start its host, then undo again.`;
      return { status: "not_sent", detail };
    }
    return new Promise((resolve) => {
      const finish = (outcome: HandlerOutcome): void => {
        stopTimer();
        this.offers.delete(call.id);
        resolve(outcome);
      };
      const offer = {
        call: { action, params: call.params },
        tokenName: parent.source.name,
        claimed: false,
        finish,
      };
      const stopTimer = this.clock.after(CLAIM_WITHIN_MS, () => offer.claimed || giveUp(offer));
      deadline.addEventListener("abort", () => giveUp(offer));
      this.offers.set(call.id, offer);
      for (const listener of listeners) listener.write(call.id);
    });
  }
}

function giveUp({ claimed, finish }: Offer): void {
  finish(
    claimed
      ? { status: "unknown", detail: "The MCP proxy took the compensating call, and did not report." }
      : { status: "not_sent", detail: "The MCP proxy did not answer. Check its host, then undo again." },
  );
}

export function undoEndpoint(channel: UndoChannel): Endpoint {
  return {
    path: "/v1/undo-calls",
    roles: GATEWAYS,
    async handle(request, caller) {
      if (request.method !== "GET") return new Response(null, { status: 405, headers: { allow: "GET" } });
      const idPrefix = new URL(request.url).searchParams.get("id_prefix") ?? "";
      // The last header stops nginx from holding lines back.
      const headers = {
        "content-type": "text/plain",
        "cache-control": "no-store",
        "x-accel-buffering": "no",
      };
      return new Response(channel.listen(caller, idPrefix), { headers });
    },
  };
}

export function undoCommands(channel: UndoChannel): Command[] {
  return [
    defineCommand({
      name: "gateway.claim_undo",
      summary: "Take a compensating call that was offered to this proxy. It is handed out once",
      route: { method: "POST", path: "/v1/undo-calls/:id/claim" },
      roles: GATEWAYS,
      input: z.strictObject({ id: z.string() }),
      output: z.object({ action: actionName, params }),
      run: ({ id }, caller) => channel.claim(caller, id),
    }),
    defineCommand({
      name: "gateway.report_undo",
      summary: "Say what became of a claimed compensating call",
      route: { method: "POST", path: "/v1/undo-calls/:id/report" },
      roles: GATEWAYS,
      input: z.strictObject({ id: z.string(), outcome: reportedOutcome }),
      output: z.object({}),
      run({ id, outcome }, caller) {
        channel.report(caller, id, outcome);
        return {};
      },
    }),
  ];
}
