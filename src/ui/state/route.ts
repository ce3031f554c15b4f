import { messageOf } from "../../model/errors.js";
import { closeAllSheets, closeSheet, sheet, toast } from "./overlays.js";
import { offeredCode, pair, pairingCodeIn, pairingProblem, token } from "./session.js";
import { Store } from "./store.js";

const SHEET_ENTRY = "sheet";

export const route = new Store("");

async function followHash(): Promise<void> {
  const code = pairingCodeIn(location.hash);
  // The code is a secret, so it leaves the address bar and the history before anything else happens.
  if (code) history.replaceState(null, "", "#/");
  closeAllSheets();
  toast.set(undefined);
  scrollTo(0, 0);
  route.set(location.hash);
  if (!code) return;
  offeredCode.set(code);
  await pairIfFree();
}

/** Resolves once the screen has changed, which clears its sheets and its news. */
export async function goTo(hash: string): Promise<void> {
  if (hash === location.hash) return;
  const changed = new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
  location.hash = hash;
  await changed;
}

/** There is nothing to ask about if the phone is not paired, or turns out to be so no longer. */
async function pairIfFree(): Promise<void> {
  const code = offeredCode.value;
  if (!code || token.value) return;
  offeredCode.set(undefined);
  await pair(code).catch((error) => pairingProblem.set(messageOf(error)));
}

/** An open sheet has an entry of its own in the history, so that Back closes it and stays on the screen. */
function letBackCloseSheets(): void {
  let isLeavingEntry = false;
  function matchHistory(): void {
    const hasEntry = history.state === SHEET_ENTRY;
    if (isLeavingEntry || hasEntry === (sheet.value !== undefined)) return;
    isLeavingEntry = hasEntry;
    if (hasEntry) history.back();
    else history.pushState(SHEET_ENTRY, "");
  }
  addEventListener("popstate", () => {
    if (isLeavingEntry) isLeavingEntry = false;
    else if (location.hash === route.value) closeSheet();
    else closeAllSheets();
    matchHistory();
  });
  sheet.subscribe(matchHistory);
  // A reload closes the sheet, and keeps its entry.
  matchHistory();
}

/** Resolves once a pairing link in the address has been used. */
export function startRouting(): Promise<void> {
  addEventListener("hashchange", () => void followHash());
  token.subscribe(closeAllSheets);
  token.subscribe(() => void pairIfFree());
  letBackCloseSheets();
  return followHash();
}
