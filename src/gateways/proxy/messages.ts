import type { Params } from "../../model/action.js";
import { toolError } from "../../model/gateway.js";
import { isRecord, nestsWithin, parseJson } from "../../model/json.js";
import { MAX_LINE_BYTES } from "../lines.js";

// JSON-RPC by hand: importing the SDK's schemas would take most of the time that the proxy has to start.

export type Id = string | number;

export interface Message {
  id?: Id | null;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: unknown;
}

export interface ToolCall {
  name: string;
  arguments?: Params;
  _meta?: unknown;
  task?: unknown;
  /** These two continue a call that the server answered with `input_required`. */
  inputResponses?: unknown;
  requestState?: unknown;
}

const REVISION_KEY = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities";

export const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
export const INVALID_PARAMS = -32602;

/** Far more than any real message has, and far less than would overflow the stack when it is written again. */
const MAX_MESSAGE_NESTING = 200;

export class ProtocolError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly id: Id | null = null,
  ) {
    super(message);
  }
}

export function isId(id: unknown): id is Id {
  return typeof id === "string" || Number.isFinite(id);
}

export function serialise(message: Message): string {
  return JSON.stringify({ jsonrpc: "2.0", ...message });
}

/**
 * A line from the host, cut down to the members of JSON-RPC. Some servers read keys in any letter case, and
 * would find a second `Method` that the proxy did not.
 */
export function readMessage(line: string | undefined): Message {
  if (line === undefined)
    throw new ProtocolError(INVALID_REQUEST, `A message may have at most ${MAX_LINE_BYTES} bytes.`);
  const parsed = parseJson(line);
  if (parsed === undefined) throw new ProtocolError(PARSE_ERROR, "The line is not JSON.");
  if (!isRecord(parsed))
    throw new ProtocolError(INVALID_REQUEST, "Send one message on a line. Batches are not supported.");
  const { id, method, params, result, error } = parsed;
  if (id !== undefined && !isId(id))
    throw new ProtocolError(INVALID_REQUEST, "An id is a string or a number.");
  if (!nestsWithin(parsed, MAX_MESSAGE_NESTING))
    throw new ProtocolError(INVALID_REQUEST, `It nests deeper than ${MAX_MESSAGE_NESTING} levels.`, id);
  if (method === undefined && (result ?? error) !== undefined) return { id, result, error };
  if (typeof method !== "string" || (method !== "tools/call" && /^\W*tools\W*call/iu.test(method)))
    throw new ProtocolError(INVALID_REQUEST, "The method is missing or misspelled.", id);
  return { id, method, params };
}

/** Only these members are passed on, for the same reason. */
export function readToolCall(id: Id, params: unknown): ToolCall {
  const {
    name,
    arguments: given,
    _meta,
    task,
    inputResponses,
    requestState,
  } = isRecord(params) ? params : ({} as Params);
  // Some hosts write `null` for a tool that takes no arguments.
  const values = given ?? undefined;
  if (typeof name !== "string" || (values !== undefined && !isRecord(values)))
    throw new ProtocolError(INVALID_PARAMS, "A tool call needs a name, and an object for its arguments.", id);
  return { name, arguments: values, _meta, task, inputResponses, requestState };
}

/** From 2026-07-28 on there is no handshake, and each request names its revision. Before that, none does. */
export function revisionOf(params: unknown): string | undefined {
  const revision = isRecord(params) && isRecord(params._meta) && params._meta[REVISION_KEY];
  return typeof revision === "string" ? revision : undefined;
}

/** The `_meta` of a call of the proxy's own. It offers no capability, since nobody is there to answer a question. */
export function ownMeta(revision: string | undefined): object | undefined {
  return revision === undefined ? undefined : { [REVISION_KEY]: revision, [CAPABILITIES_KEY]: {} };
}

/** The proxy's own answer to a call, in the call's revision. */
export function refusal(id: Id, call: ToolCall, text: string): string {
  return serialise({ id, result: { ...toolError(text), resultType: revisionOf(call) && "complete" } });
}

/** What the server wants before it can finish a call, if its answer is such a wish. */
export function inputWanted({
  result,
}: Message): { inputRequests?: unknown; requestState?: unknown } | undefined {
  return isRecord(result) && result.resultType === "input_required" ? result : undefined;
}

/** An error does not prove that nothing happened, and a task or a question has only begun. None is a success. */
export function isSuccess({ result, error }: Message): boolean {
  if (error || !isRecord(result)) return false;
  return (result.resultType ?? "complete") === "complete" && !result.isError && !result.task;
}
