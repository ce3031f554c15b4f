import { setTimeout as pause } from "node:timers/promises";
import type { ReportedOutcome } from "../../model/door.js";
import { messageOf } from "../../model/errors.js";
import type { UndoCall } from "../../model/gateway.js";
import { NotSentError } from "../client.js";
import type { Connection } from "../connection.js";
import { linesOf } from "../lines.js";
import { inputWanted, isSuccess, ownMeta, type ToolCall } from "./messages.js";
import type { ToolServer } from "./tool-server.js";

export interface UndoRunnerOptions {
  connection: Connection;
  server: ToolServer;
  actionPrefix: string;
  /** It is offered the undos of the requests whose ids start with this. */
  idPrefix: string;
  /** Of MCP, if the server expects each request to name it. */
  revision(): string | undefined;
  warn(text: string): void;
}

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 10_000;
/** As in the official SDKs. */
const MAX_ROUNDS = 10;
const BETWEEN_ROUNDS_MS = 250;

async function forward({ action, params }: UndoCall, options: UndoRunnerOptions): Promise<ReportedOutcome> {
  if (!action.startsWith(options.actionPrefix)) return "failed";
  const name = action.slice(options.actionPrefix.length);
  const call: ToolCall = { name, arguments: params, _meta: ownMeta(options.revision()) };
  for (let round = 0; round < MAX_ROUNDS; round++) {
    try {
      const { message } = await options.server.call(`hearthgate-undo-${crypto.randomUUID()}`, call);
      if (isSuccess(message)) return "executed";
      // A server may only ask to be called again. A real question has nobody to answer it.
      const wanted = inputWanted(message);
      if (!wanted?.requestState || Object.keys(wanted.inputRequests ?? {}).length > 0) break;
      call.requestState = wanted.requestState;
      await pause(BETWEEN_ROUNDS_MS);
    } catch (error) {
      return round === 0 && error instanceof NotSentError ? "failed" : "unconfirmed";
    }
  }
  return "unconfirmed";
}

async function runUndo(id: string, options: UndoRunnerOptions): Promise<void> {
  const path = `/v1/undo-calls/${encodeURIComponent(id)}`;
  try {
    const call = await options.connection.post<UndoCall>(`${path}/claim`, {});
    await options.connection.post(`${path}/report`, { outcome: await forward(call, options) });
  } catch (error) {
    options.warn(`An undo did not complete. ${messageOf(error)}`);
  }
}

/** Stays connected to the daemon until stopped, and runs the compensating calls that it offers. */
export async function runUndos(options: UndoRunnerOptions, stop: AbortSignal): Promise<void> {
  let retryMs = FIRST_RETRY_MS;
  while (!stop.aborted) {
    try {
      const offers = await options.connection.open(`/v1/undo-calls?id_prefix=${options.idPrefix}`, {
        signal: stop,
      });
      retryMs = FIRST_RETRY_MS;
      for await (const id of offers.body ? linesOf(offers.body) : []) if (id) void runUndo(id, options);
    } catch (error) {
      if (!stop.aborted && retryMs === FIRST_RETRY_MS)
        options.warn(`Undo cannot reach this server until Hearthgate is back. ${messageOf(error)}`);
    }
    await pause(retryMs, undefined, { signal: stop }).catch(() => {});
    retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS);
  }
}
