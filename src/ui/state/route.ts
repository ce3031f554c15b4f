import { messageOf } from "../../model/errors.js";
import { closeSheet, showToast } from "./overlays.js";
import { pair, pairingCodeIn, pairingProblem, token } from "./session.js";
import { Store } from "./store.js";

export const route = new Store("");

async function followHash(): Promise<void> {
  const code = pairingCodeIn(location.hash);
  // The code is a secret, so it leaves the address bar and the history before anything else happens.
  if (code) history.replaceState(null, "", "#/");
  closeSheet();
  scrollTo(0, 0);
  route.set(location.hash);
  if (!code) return;
  await pair(code).catch((error) => {
    if (token.value) showToast("quiet", `${messageOf(error)} This phone stays paired as before.`);
    else pairingProblem.set(messageOf(error));
  });
}

/** Resolves once a pairing link in the address has been used. */
export function startRouting(): Promise<void> {
  addEventListener("hashchange", () => void followHash());
  token.subscribe(closeSheet);
  return followHash();
}
