import type { Calls, Problem } from "../../model/api.js";
import { keptJson, keptStore, Store } from "./store.js";

const TICKET_LIFE_MS = 15 * 60_000;

export const token = keptStore("token");

/** A kept store that is emptied when the sign-in changes, so that nothing in it passes to the next person. */
export function personalStore<Value>(key: string, storage: Storage): Store<Value | undefined> {
  const store = keptJson<Value>(key, storage);
  token.subscribe(() => store.set(undefined));
  return store;
}

/** Lets a phone that has just been paired enrol its first passkey. `untilMs` is on the phone's own clock. */
export const enrolment = personalStore<{ ticket: string; untilMs: number }>("enrolment", sessionStorage);

let enrolmentTimer: ReturnType<typeof setTimeout> | undefined;

function timeEnrolment(): void {
  clearTimeout(enrolmentTimer);
  if (enrolment.value)
    enrolmentTimer = setTimeout(() => enrolment.set(undefined), enrolment.value.untilMs - Date.now());
}
enrolment.subscribe(timeEnrolment);
timeEnrolment();

/** Why this phone is not paired, where there is something to say. */
export const pairingProblem = new Store<string | undefined>(undefined);

/** The code of a pairing link that was opened on a phone that is paired already. It is used only after a yes. */
export const offeredCode = new Store<string | undefined>(undefined);

export function signOut(why?: string): void {
  pairingProblem.set(why);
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
  token.set(paired.token);
  if (paired.ticket) enrolment.set({ ticket: paired.ticket, untilMs: Date.now() + TICKET_LIFE_MS });
}
