import type { Params, Result } from "./action.js";
import type { Approval } from "./oversight.js";

// What both ends of a gateway agree on. The proxy must start quickly, so this file loads no schema.

/** The proxy turns a call of tool `T` into the action `mcp.T`, or `mcp.NAME.T` for a named server. */
export function toolActionPrefix(serverName?: string): string {
  return serverName === undefined ? "mcp." : `mcp.${serverName}.`;
}

export const LONGEST_WAIT_MS = 60_000;

/** What a gateway may see of its card. After approval, the gateway must still ask again to collect the permit. */
export type CardStatus = Pick<Approval, "id" | "status" | "expires_at">;

/** A compensating call, which the door has already decided. */
export interface UndoCall {
  action: string;
  params: Params;
}

/** An MCP tool result that a model cannot take for a success. */
export function toolError(text: string): { content: [{ type: "text"; text: string }]; isError: true } {
  return { content: [{ type: "text", text }], isError: true };
}

/** Whether the caller may go ahead. After a `dry_run` it may not. */
export function isCleared({ outcome }: Result): boolean {
  return outcome === "permitted" || outcome === "observed";
}
