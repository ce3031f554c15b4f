import { options } from "preact";

// A finger is on its way for a moment before it lands. A control that has just appeared, moved, changed its meaning,
// been uncovered or been tapped takes no tap for that long. This covers every control, with nothing to opt into.
// Keys aim at the focus and not at a place, so they are left alone.

const SETTLE_MS = 500;
/** A control that shifts by less is still under the finger. */
const SLACK_PX = 12;
const CONTROLS = "button, a, label.tappable, summary, select, dialog, .slider .track";
/** The style sheet lets no pointer reach a control with this attribute. */
const UNSETTLED = "data-unsettled";

interface Sighting {
  box: DOMRect;
  meaning: string;
}

const timers = new WeakMap<Element, ReturnType<typeof setTimeout>>();

function unsettle(control: Element): void {
  control.toggleAttribute(UNSETTLED, true);
  clearTimeout(timers.get(control));
  timers.set(
    control,
    setTimeout(() => control.removeAttribute(UNSETTLED), SETTLE_MS),
  );
}

/** What a tap would do. A countdown is no part of that, and nor are the live readings in a row. */
function meaningOf(control: Element): string {
  if (!control.matches("button.button, [role=switch]")) return "";
  const countdown = control.querySelector("[role=timer]")?.textContent ?? "";
  const words = control.getAttribute("aria-label") ?? control.textContent?.replace(countdown, "");
  return control.getAttribute("data-subject") ?? `${words} ${control.getAttribute("aria-checked")}`;
}

function survey(): Map<Element, Sighting> {
  return new Map(
    [...document.querySelectorAll(CONTROLS)].map((control) => [
      control,
      { box: control.getBoundingClientRect(), meaning: meaningOf(control) },
    ]),
  );
}

function isSame(before: Sighting | undefined, after: Sighting | undefined): boolean {
  if (!before || !after || before.meaning !== after.meaning) return false;
  return Math.hypot(after.box.x - before.box.x, after.box.y - before.box.y) < SLACK_PX;
}

function overlap(a: DOMRect, b: DOMRect): boolean {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

/** Looks just before and just after a render, so that a person's own scrolling is never taken for a move. */
function renderWatched(render: () => void): void {
  const before = survey();
  render();
  const after = survey();
  const vacated = [...before].filter(([control]) => !after.has(control));
  for (const [control, now] of after) {
    const isUncovered = vacated.some(
      ([gone, { box }]) =>
        overlap(box, now.box) && (gone.matches("dialog") || !control.closest("dialog, nav")),
    );
    if (isUncovered || !isSame(before.get(control), now)) unsettle(control);
  }
}

export function startTapGuard(): void {
  options.debounceRendering = (render) => queueMicrotask(() => renderWatched(render));
  addEventListener(
    "click",
    ({ target }) => {
      const control =
        target instanceof Element && target.closest("button:not([data-repeats]), label.tappable");
      if (control) unsettle(control);
    },
    { capture: true },
  );
}
