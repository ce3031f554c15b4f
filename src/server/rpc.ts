import { z } from "zod";
import type { Problem } from "../model/api.js";
import type { Clock } from "../model/clock.js";
import { CallError, messageOf } from "../model/errors.js";
import { isRecord } from "../model/json.js";
import type { Log } from "../model/log.js";
import { parseJson } from "./input.js";
import { LIMITS } from "./limits.js";
import { problem, problemOf } from "./problem.js";

const PARSE_ERROR = -32700;
const INVALID_REQUEST = -32600;
const METHOD_NOT_FOUND = -32601;
const CODES: Partial<Record<Problem["fault"], number>> = { invalid: -32602, internal: -32603 };

const callId = z.union([z.string().max(256), z.number(), z.null()]);

const envelope = z.object({
  jsonrpc: z.literal("2.0"),
  id: callId.optional(),
  method: z.string().max(256),
  params: z.unknown().optional(),
  /** Our own addition: a tap can wait for minutes in a half-dead connection, and must not run then. */
  deadline: z.iso.datetime({ offset: true }).optional(),
});

export class UnknownMethodError extends CallError {}

export interface RpcParts {
  /** Gives the result, or a promise of it. */
  call(method: string, params: unknown): unknown;
  reply(text: string): void;
  /** Hears of each result, also one that is not sent because its call had no id. */
  weigh(text: string): void;
  /** Whether the caller could make so many calls now. */
  canAfford(calls: number): boolean;
  /** Such a call runs, however heavy its batch is. */
  isUrgent(method: string): boolean;
  maxBytes: number;
  clock: Clock;
  log: Log;
}

/** Where JSON-RPC has no code of its own for a fault, the HTTP status stands in. */
function failure(id: unknown, data: Problem, code: number = CODES[data.fault] ?? data.status): string {
  return JSON.stringify({ jsonrpc: "2.0", id, error: { code, message: data.detail, data } });
}

async function answerOne(message: unknown, { call, reply, weigh, clock, log }: RpcParts): Promise<void> {
  const checked = envelope.safeParse(message);
  if (!checked.success) {
    const id = callId.safeParse(isRecord(message) ? message.id : null).data ?? null;
    const detail = 'A call is { "jsonrpc": "2.0", "id", "method", "params" }.';
    return reply(failure(id, problem("invalid", detail), INVALID_REQUEST));
  }
  const { id, method, params, deadline } = checked.data;
  try {
    if (deadline && clock.now() > Date.parse(deadline))
      throw new CallError("conflict", "The call arrived after its deadline, so nothing was done.");
    // A read is answered in the same tick, so that no newer notification can overtake it.
    const given = call(method, params ?? {});
    const result = given instanceof Promise ? await given : given;
    const text = JSON.stringify({ jsonrpc: "2.0", id, result: result ?? {} });
    weigh(text);
    if (id !== undefined) reply(text);
  } catch (error) {
    const code = error instanceof UnknownMethodError ? METHOD_NOT_FOUND : undefined;
    const answer = failure(id, problemOf(error, log), code);
    if (id !== undefined) reply(answer);
  }
}

/** In calls, by the rows that it asks for. */
function weightOf(message: unknown): number {
  const limit = isRecord(message) && isRecord(message.params) ? message.params.limit : undefined;
  return 1 + (typeof limit === "number" && limit > 0 ? Math.floor(limit / LIMITS.rowsPerCall) : 0);
}

/** A batch is answered as one message, so its work and its size are bounded as a single call's are. */
async function answerBatch(messages: readonly unknown[], parts: RpcParts): Promise<void> {
  const isAffordable = parts.canAfford(messages.reduce<number>((sum, one) => sum + weightOf(one), 0));
  const answers: string[] = [];
  let bytes = 0;
  const call: RpcParts["call"] = (method, params) => {
    if (parts.isUrgent(method)) return parts.call(method, params);
    if (!isAffordable)
      throw new CallError(
        "too_many",
        "This token has too few calls left for the whole batch, so nothing was done.",
      );
    if (bytes >= LIMITS.batchBytes)
      throw new CallError(
        "too_many",
        "The answers before this one fill the batch, so it was not run. Send it again.",
      );
    return parts.call(method, params);
  };
  const weigh = (text: string): void => {
    bytes += text.length;
    parts.weigh(text);
  };
  const reply = (text: string): void => void answers.push(text);
  await Promise.all(messages.map((one) => answerOne(one, { ...parts, call, weigh, reply })));
  if (answers.length > 0) parts.reply(`[${answers.join()}]`);
}

/** Answers one JSON-RPC 2.0 message. It never throws, and no call waits for another. */
export async function answer(bytes: Buffer, parts: RpcParts): Promise<void> {
  if (bytes.length > parts.maxBytes)
    return parts.reply(
      failure(null, problem("too_large", `The message is over ${parts.maxBytes / 1024} KiB.`)),
    );
  let message: unknown;
  try {
    message = parseJson(bytes);
  } catch (error) {
    return parts.reply(failure(null, problem("invalid", messageOf(error)), PARSE_ERROR));
  }
  if (!Array.isArray(message)) return answerOne(message, parts);
  if (message.length === 0 || message.length > LIMITS.batchCalls) {
    const detail = `A batch holds 1 to ${LIMITS.batchCalls} calls.`;
    return parts.reply(failure(null, problem("invalid", detail), INVALID_REQUEST));
  }
  await answerBatch(message, parts);
}
