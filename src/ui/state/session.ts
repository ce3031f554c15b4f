import type { Calls, Problem } from "../../model/api.js";
import { keptStore, Store } from "./store.js";

const TICKET_LIFE_MS = 15 * 60_000;

export const token = keptStore("token");

/** Lets a phone that has just been paired enrol its first passkey. */
export const enrolmentTicket = new Store<string | undefined>(undefined);

/** Why this phone is not paired, where there is something to say. */
export const pairingProblem = new Store<string | undefined>(undefined);

export function signOut(why?: string): void {
  pairingProblem.set(why);
  enrolmentTicket.set(undefined);
  token.set(undefined);
}

export function pairingCodeIn(link: string): string | undefined {
  return /#pair=([^\s&]+)/.exec(link)?.[1];
}

export async function pair(code: string): Promise<void> {
  const response = await fetch("pair", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ code }),
  }).catch(() => {
    throw new Error("Your home did not answer. Check that this phone is on its network, and try again.");
  });
  if (!response.ok) throw new Error(((await response.json()) as Problem).detail);
  const paired = (await response.json()) as Calls["pairing.redeem"]["result"];
  pairingProblem.set(undefined);
  enrolmentTicket.set(paired.ticket);
  setTimeout(() => enrolmentTicket.set(undefined), TICKET_LIFE_MS);
  token.set(paired.token);
}
