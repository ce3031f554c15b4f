import { messageOf } from "../../../model/errors.js";
import { own } from "../../../model/json.js";
import type { SetupStatus } from "../../../model/setup.js";
import { call, catchUps, onNews } from "../../link/link.js";
import { showToast } from "../../state/overlays.js";
import { goTo, route } from "../../state/route.js";
import { Store } from "../../state/store.js";
import { setupDrafts } from "./draft.js";

/** The screen whose change is on its way, or was refused for this reason. */
export const saving = new Store<{ screen: string; problem?: string } | undefined>(undefined);
route.subscribe(() => saving.value?.problem && saving.set(undefined));

/** The daemon answers once the file is written. It then reloads, which closes the socket. */
function whenApplied(): Promise<SetupStatus> {
  return new Promise((resolve) => {
    const look = async (): Promise<void> => {
      // A read that fails is made again when the link is back.
      const status = await call("setup.get", {}).catch(() => undefined);
      if (!status || status.files === "applying") return;
      for (const cancel of cancels) cancel();
      resolve(status);
    };
    const cancels = [onNews("setup.updated", look), catchUps.subscribe(look)];
    void look();
  });
}

/** Makes a change, and once it is in force goes on to the screen that `write` gives, unless the person has left. */
export async function save(
  write: () => Promise<string | (() => string)>,
  done: string,
  { keepsDraft = false } = {},
): Promise<void> {
  const screen = route.value;
  const draft = own(setupDrafts.value, screen);
  saving.set({ screen });
  try {
    const next = await write();
    // From here on a reload of the page must not bring the draft back, to be saved twice.
    if (!keepsDraft) setupDrafts.set({ ...setupDrafts.value, [screen]: undefined });
    if ((await whenApplied()).problems.length > 0) {
      setupDrafts.set({ ...setupDrafts.value, [screen]: draft });
      throw new Error("Your home could not start with this change, so all is as it was.");
    }
    if (route.value === screen) await goTo(typeof next === "string" ? next : next());
    saving.set(undefined);
    showToast("good", done);
  } catch (error) {
    saving.set(route.value === screen ? { screen, problem: messageOf(error) } : undefined);
    if (route.value !== screen) showToast("bad", messageOf(error));
  }
}
