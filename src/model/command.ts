import type { z } from "zod";
import type { Caller, Role } from "./source.js";

/** One thing that a caller can ask of the daemon. HTTP, the WebSocket and OpenAPI all derive from it. */
export interface Command<Input extends z.ZodType = z.ZodType, Output extends z.ZodType = z.ZodType> {
  /** Its JSON-RPC method, such as `action.submit`. */
  name: string;
  summary: string;
  /** Path parameters (`:id`) join the body, or for a GET the query string, to make the input. */
  route?: { method: "GET" | "POST" | "PUT" | "DELETE"; path: string };
  roles: readonly Role[];
  input: Input;
  output: Output;
  /** Throws a `CallError` where there is no verdict to give. `gone` aborts if the caller hangs up. */
  run(input: z.output<Input>, caller: Caller, gone: AbortSignal): z.input<Output> | Promise<z.input<Output>>;
}

/** Checks `run` against its own schemas, so that commands of any shape can share one table. */
export function defineCommand<Input extends z.ZodType, Output extends z.ZodType>(
  command: Command<Input, Output>,
): Command {
  return command;
}

/** A route that speaks someone else's protocol. The server checks the token and size. */
export interface Endpoint {
  path: string;
  roles: readonly Role[];
  /** A header that may carry the token in place of `Authorization`. */
  tokenHeader?: string;
  /** It takes an array of calls as a batch, which is then held to the size of any other. */
  takesBatches?: boolean;
  handle(request: Request, caller: Caller): Promise<Response>;
}
