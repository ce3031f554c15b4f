import { useRef, useState } from "preact/hooks";
import { messageOf } from "../../../model/errors.js";
import { link } from "../../link/link.js";
import { showToast } from "../../state/overlays.js";

const PAUSE_MS = 600;
const TOO_LATE_MS = 5000;

/** Gathers a run of taps into one request, so that one undo takes them all back. */
export function useDraft(
  send: (value: number) => Promise<unknown>,
): [number | undefined, (value: number) => void] {
  const [draft, setDraft] = useState<{ value: number }>();
  const timer = useRef<ReturnType<typeof setTimeout> | undefined>(undefined);

  function change(value: number): void {
    const made = { value };
    // Only the wall clock keeps going while a phone sleeps, and a timer that it froze fires on waking.
    const tapped = { atMs: Date.now(), link: link.value };
    const sendIfFresh = async (): Promise<unknown> => {
      if (link.value === tapped.link && Date.now() - tapped.atMs < TOO_LATE_MS) return send(value);
      throw new Error("Your last tap could not be sent in time, so nothing was changed.");
    };
    setDraft(made);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => {
      sendIfFresh()
        .catch((error) => showToast("bad", messageOf(error)))
        .finally(() => setDraft((latest) => (latest === made ? undefined : latest)));
    }, PAUSE_MS);
  }

  return [draft?.value, change];
}
