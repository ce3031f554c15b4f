import { setTimeout as pause } from "node:timers/promises";
import type { Params, Result } from "../model/action.js";
import type { ReportedOutcome } from "../model/door.js";
import { type CardStatus, isCleared, LONGEST_WAIT_MS } from "../model/gateway.js";
import { explainRefusal } from "../model/words/programs.js";
import { ANSWER_TIMEOUT_MS, Connection, type ConnectionOptions, DaemonError } from "./connection.js";

export type { Outcome, Reason } from "../model/action.js";
export type { ReportedOutcome, Result };
export { DaemonError };

export interface GatewayOptions extends ConnectionOptions {
  /** Starts the id of every request, so that one program's can be told from another's. */
  idPrefix?: string;
}

/** It has no `id`: one that was used twice would return the first permit, and the work would run twice. */
export interface GatewayRequest {
  action: string;
  params?: Params;
  reason?: string;
}

export interface WaitOptions {
  /** How long to wait for a person, if one is asked. Left out, a proposal is returned at once. */
  waitMs?: number;
  /** Ends the wait early. */
  signal?: AbortSignal;
}

/** The door did not permit the request, and the work was not started. */
export class RefusedError extends Error {
  override readonly name = "RefusedError";

  constructor(readonly result: Result) {
    super(explainRefusal(result));
  }
}

/** For guarded work to throw when it surely did nothing. Only this gives a cap back. */
export class NotSentError extends Error {
  override readonly name = "NotSentError";
}

const RETRY_MS = 1000;
/** Shorter than reverse proxies let a request stay silent. */
const POLL_MS = LONGEST_WAIT_MS / 2;

function mayPass(error: unknown): boolean {
  return error instanceof DaemonError && error.isPassing;
}

/** The door, for a program that does the sending itself. Its token has the role `gateway`. */
export class Gateway {
  private readonly connection: Connection;
  private readonly idPrefix: string;
  /** What was sent to get each verdict. */
  private readonly asked = new WeakMap<Result, object>();

  constructor({ idPrefix = "", ...connection }: GatewayOptions) {
    this.connection = new Connection(connection);
    this.idPrefix = idPrefix;
  }

  /**
   * Runs `work` only if the door permits it, and reports how it went. It throws a `RefusedError`, a
   * `DaemonError`, or whatever `work` threw. A report that fails never hides what `work` returned.
   */
  async guard<Value>(
    request: GatewayRequest,
    work: (permit: Result) => Value | Promise<Value>,
    options?: WaitOptions,
  ): Promise<Value> {
    const permit = await this.decide(request, options);
    if (!isCleared(permit)) throw new RefusedError(permit);
    let outcome: ReportedOutcome = "executed";
    try {
      if (options?.signal?.aborted) throw new NotSentError("Not done: it was cancelled before it began.");
      return await work(permit);
    } catch (error) {
      outcome = error instanceof NotSentError ? "failed" : "unconfirmed";
      throw error;
    } finally {
      if (permit.outcome === "permitted") await this.settle(permit, outcome);
    }
  }

  /** The door's verdict. `permitted` obliges the caller to `report` before the Result's `report_by`. */
  async decide(request: GatewayRequest, { waitMs = 0, signal }: WaitOptions = {}): Promise<Result> {
    const ask = async (): Promise<Result> => {
      const body = { ...request, id: this.idPrefix + crypto.randomUUID() };
      const verdict = await this.connection.post<Result>("/v1/decide", body);
      this.asked.set(verdict, body);
      return verdict;
    };
    const result = await ask();
    if (result.outcome !== "proposed" || !result.approval_id) return result;
    switch (await this.waitForCard(result.approval_id, waitMs, signal)) {
      case "waiting":
        return result;
      case "approved":
        return ask();
      case "rejected":
        return { ...result, outcome: "denied", reason: "rejected", detail: "A person rejected it." };
      case "expired":
        return { ...result, outcome: "denied", reason: "expired", detail: "Nobody approved it in time." };
    }
  }

  /** For work that pauses. It throws a `RefusedError` if the permit has lapsed, or the kill switch is engaged by now. */
  async recheck(permit: Result): Promise<void> {
    const body = this.asked.get(permit);
    if (!body) throw new TypeError("Only the Result that guard or decide gave can be checked again.");
    const verdict = await this.connection.post<Result>("/v1/decide", body);
    if (!isCleared(verdict)) throw new RefusedError(verdict);
  }

  report(id: string, outcome: ReportedOutcome): Promise<Result> {
    return this.connection.post("/v1/report", { id, outcome });
  }

  /** A card outlives a restart of the daemon, so the wait for it does too. */
  private async waitForCard(id: string, waitMs: number, signal?: AbortSignal): Promise<CardStatus["status"]> {
    const endMs = performance.now() + waitMs;
    for (let leftMs = waitMs; leftMs > 0 && !signal?.aborted; leftMs = endMs - performance.now()) {
      const pollMs = Math.ceil(Math.min(leftMs, POLL_MS));
      const patience = AbortSignal.timeout(pollMs + ANSWER_TIMEOUT_MS);
      try {
        const { status } = await this.connection.get<CardStatus>(
          `/v1/approvals/${encodeURIComponent(id)}/wait?timeout=${pollMs}ms`,
          signal ? AbortSignal.any([signal, patience]) : patience,
        );
        if (status !== "waiting") return status;
      } catch (error) {
        if (!mayPass(error)) throw error;
        if (!signal?.aborted) await pause(Math.min(leftMs, RETRY_MS));
      }
    }
    return "waiting";
  }

  /** If the daemon is away, it keeps trying in the background. Should that fail too, silence is `unconfirmed`. */
  private async settle(permit: Result, outcome: ReportedOutcome, delayMs = RETRY_MS): Promise<void> {
    await this.report(permit.id, outcome).catch((error: unknown) => {
      if (mayPass(error) && Date.now() + delayMs < Date.parse(permit.report_by ?? ""))
        setTimeout(() => this.settle(permit, outcome, delayMs * 2), delayMs).unref();
    });
  }
}
