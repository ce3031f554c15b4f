import { randomBytes } from "node:crypto";
import { SECRET_PREFIX } from "../../src/model/log.js";
import type { EmbeddedBroker } from "./settings.js";

export interface BrokerLogin {
  url: string;
  username: string;
  password?: string;
}

/** Made at each start and kept nowhere, so no other process can sign in as the door. */
export const DOOR_PASSWORD = `${SECRET_PREFIX}${randomBytes(24).toString("base64url")}`;

function urlOf({ host, port }: EmbeddedBroker): string {
  const reachable = host === "0.0.0.0" ? "127.0.0.1" : host === "::" ? "::1" : host;
  return `mqtt://${reachable.includes(":") ? `[${reachable}]` : reachable}:${port}`;
}

/** How the door's connectors reach the broker in their own process. */
export function doorLogin(settings: EmbeddedBroker): BrokerLogin {
  return { url: urlOf(settings), username: "hearthgate", password: DOOR_PASSWORD };
}

/** How everything else does. It can listen and report, and cannot command. */
export function deviceLogin(settings: EmbeddedBroker): BrokerLogin {
  return { url: urlOf(settings), username: settings.username, password: settings.password };
}
