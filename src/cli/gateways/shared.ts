import type { ConnectionOptions } from "../../gateways/connection.js";
import { TOKEN_VARIABLE } from "../../gateways/server-environment.js";
import { CallError } from "../../model/errors.js";

/** To stderr, because stdout carries the protocol. */
export function warn(text: string): void {
  console.error(`hearthgate: ${text}`);
}

export function daemonAt(url: string): ConnectionOptions {
  const token = process.env[TOKEN_VARIABLE]?.trim() ?? "";
  if (/^[!-~]+$/.test(token)) return { url, token };
  throw new CallError("unauthorized", `Set ${TOKEN_VARIABLE} to a token from "hearthgate token create".`);
}
