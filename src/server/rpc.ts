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
  reply(message: object): void;
  maxBytes: number;
  clock: Clock;
  log: Log;
}

/** Where JSON-RPC has no code of its own for a fault, the HTTP status stands in. */
function failure(id: unknown, data: Problem, code: number = CODES[data.fault] ?? data.status): object {
  return { jsonrpc: "2.0", id, error: { code, message: data.detail, data } };
}

async function answerOne(message: unknown, { call, reply, clock, log }: RpcParts): Promise<void> {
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
    if (id !== undefined) reply({ jsonrpc: "2.0", id, result: result ?? {} });
  } catch (error) {
    const code = error instanceof UnknownMethodError ? METHOD_NOT_FOUND : undefined;
    const answer = failure(id, problemOf(error, log), code);
    if (id !== undefined) reply(answer);
  }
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
  const answers: object[] = [];
  await Promise.all(message.map((item) => answerOne(item, { ...parts, reply: (one) => answers.push(one) })));
  if (answers.length > 0) parts.reply(answers);
}
