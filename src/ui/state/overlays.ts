import type { VNode } from "preact";
import { Store } from "./store.js";

export type Tone = "good" | "warn" | "bad" | "quiet";

export interface Toast {
  tone: Tone;
  text: string;
}

const GOOD_NEWS_MS = 4000;
const OTHER_NEWS_MS = 12_000;

export const toast = new Store<Toast | undefined>(undefined);

export function showToast(tone: Tone, text: string): void {
  const shown = { tone, text };
  toast.set(shown);
  setTimeout(
    () => toast.value === shown && toast.set(undefined),
    tone === "good" ? GOOD_NEWS_MS : OTHER_NEWS_MS,
  );
}

/** One sheet shows at a time. */
export const sheet = new Store<VNode | undefined>(undefined);

let beneath: VNode | undefined;

/** Takes the place of any sheet that is open. With `returns`, that one comes back when this one closes. */
export function openSheet(content: VNode, { returns = false } = {}): void {
  beneath = returns ? sheet.value : undefined;
  toast.set(undefined);
  sheet.set(content);
}

export function closeSheet(): void {
  const next = beneath;
  beneath = undefined;
  sheet.set(next);
}

export function closeAllSheets(): void {
  beneath = undefined;
  sheet.set(undefined);
}
