import { randomBytes } from "node:crypto";
import { SECRET_PREFIX } from "../../src/model/log.js";

/** How the door proves itself to the embedded broker. It never leaves this process. */
export const DOOR_LOGIN = {
  username: "hearthgate-door",
  password: `${SECRET_PREFIX}${randomBytes(24).toString("base64url")}`,
} as const;
