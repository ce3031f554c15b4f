import type { TokenSummary } from "../../model/access.js";
import { systemClock } from "../../model/clock.js";
import { SECOND_MS } from "../../model/duration.js";
import type { Caller, Role } from "../../model/source.js";
import { Access } from "../../server/access/access.js";
import { isLoopback } from "../../server/address.js";
import { openStoredHome } from "../../wiring/stored-home.js";

export type PairedRole = Extract<Role, "owner" | "member" | "viewer">;

import { withDaemon } from "../local-client.js";
import { table } from "../plain-text.js";
import { terminalQrCode } from "./qr-code.js";

const REVOKE_TIMEOUT_MS = 5 * SECOND_MS;

/** Works whether or not the daemon runs, and with a config that does not load. */
export async function withAccess<Outcome>(
  home: string,
  use: (access: Access) => Outcome | Promise<Outcome>,
): Promise<Outcome> {
  const stored = openStoredHome(home);
  try {
    return await use(new Access({ keyValues: stored.keyValues, audit: stored.audit, clock: systemClock }));
  } finally {
    stored.close();
  }
}

export async function createToken(home: string, holder: Caller): Promise<void> {
  console.log(await withAccess(home, ({ tokens }) => tokens.create(holder)));
}

/** A running daemon is asked first, so that the name's leases end at once. Any other learns of it from the database. */
export async function revokeToken(home: string, name: string): Promise<void> {
  await withDaemon(home, (daemon) => daemon.call("token.revoke", { name }, REVOKE_TIMEOUT_MS)).catch(() =>
    withAccess(home, (access) => access.revoke(name)),
  );
  console.log(`Revoked ${name}.`);
}

function rowOf({ name, role, created_at, created_by, factors }: TokenSummary): string[] {
  const stepUp = [factors.totp && "code", factors.passkeys > 0 && "passkey"].filter(Boolean).join(", ");
  return [name, role, created_at.slice(0, 10), created_by, stepUp || "none"];
}

export async function listTokens(home: string): Promise<void> {
  const tokens = await withAccess(home, (access) => access.list());
  if (tokens.length === 0)
    return console.error('There are no tokens. "hearthgate pair NAME" lets a phone in.');
  console.log(table([["NAME", "ROLE", "CREATED", "BY", "STEP-UP"], ...tokens.map(rowOf)]));
}

export async function enrolCodes(home: string, name: string): Promise<void> {
  const uri = await withAccess(home, (access) => access.enrolCodes(name));
  if (process.stderr.isTTY) console.error(`Scan this with an authenticator app:\n${terminalQrCode(uri)}`);
  console.log(uri);
}

/** It asks the running daemon, which knows the address that it really listens on. */
export async function pair(home: string, name: string, chosen?: PairedRole): Promise<void> {
  const { role, url } = await withDaemon(home, async (daemon) => {
    const { tokens } = await daemon.call("token.list", {});
    const role = chosen ?? (tokens.some((token) => token.role === "owner") ? "member" : "owner");
    return { role, ...(await daemon.call("pairing.create", { name, role })) };
  });
  console.error(
    isLoopback(url)
      ? "This link works only on this machine. For a phone, set http.host to 0.0.0.0, or set http.public_url."
      : terminalQrCode(url),
  );
  console.error(`It lets ${name} in with the role ${role}, once, within 10 minutes.`);
  console.log(url);
}
