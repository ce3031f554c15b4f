import { personalStore } from "./session.js";

// A screen's content comes after the page has loaded, too late for the browser to scroll back by itself.

const place = personalStore<{ hash: string; y: number }>("place", sessionStorage);

/** After a reload, scrolls back once the screen has grown long enough, unless the person has moved on by then. */
export function keepPlace(): void {
  history.scrollRestoration = "manual";
  addEventListener("pagehide", () => place.set({ hash: location.hash, y: scrollY }));
  const { hash, y = 0 } = place.value ?? {};
  if (hash !== location.hash || y === 0) return;
  const growth = new ResizeObserver(() => {
    if (document.documentElement.scrollHeight - innerHeight < Math.floor(y)) return;
    scrollTo(0, y);
    growth.disconnect();
  });
  growth.observe(document.body);
  for (const event of ["pointerdown", "wheel", "keydown", "hashchange"])
    addEventListener(event, () => growth.disconnect(), { once: true, passive: true });
}
