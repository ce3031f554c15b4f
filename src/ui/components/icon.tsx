import type { VNode } from "preact";
import { own } from "../../model/json.js";
import { KINDS, type Kind } from "../../model/kinds/index.js";

const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";

/** Strokes on a grid of 24. */
const PATHS = {
  home: "M4 11l8-7 8 7v8a1 1 0 0 1-1 1h-4.5v-6h-5v6H5a1 1 0 0 1-1-1z",
  shield: "M12 3l7.5 3v6c0 4-3 7.3-7.5 9-4.5-1.7-7.5-5-7.5-9V6zM9 12l2.2 2.2L15 10",
  list: "M9 6h11M9 12h11M9 18h11M4.5 6h.01M4.5 12h.01M4.5 18h.01",
  bolt: "M13 3L5 13.5h6L10.5 21 19 10h-6.2z",
  chat: "M6 4.5h12a2.5 2.5 0 0 1 2.5 2.5v7a2.5 2.5 0 0 1-2.5 2.5h-6L7.5 20v-3.5H6A2.5 2.5 0 0 1 3.5 14V7A2.5 2.5 0 0 1 6 4.5z",
  more: `${RING}M8 12h.01M12 12h.01M16 12h.01`,
  calendar:
    "M6 5h12a2 2 0 0 1 2 2v11a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2zM4 10h16M8.5 3v4M15.5 3v4",
  eye: "M2.5 12C5 7.5 8 5.5 12 5.5s7 2 9.5 6.5c-2.5 4.5-5.5 6.5-9.5 6.5s-7-2-9.5-6.5zM12 9.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z",
  sliders: "M4 7h9M17 7h3M4 17h3M11 17h9M15 5a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM9 15a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  spark: "M11 4c.7 5 2.5 7.3 8 8-5.5.7-7.3 3-8 8-.7-5-2.5-7.3-8-8 5.5-.7 7.3-3 8-8zM19 3v4M17 5h4",
  person: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4.5 20.5c1-3.5 3.7-5 7.5-5s6.5 1.5 7.5 5",
  stop: "M8.3 3h7.4L21 8.3v7.4L15.7 21H8.3L3 15.7V8.3zM8.5 12h7",
  flame:
    "M12 3c.5 3.5 6 6.2 6 11.7a6 6 0 0 1-12 0c0-2 .8-3.5 2.2-4.9.4 1.2 1 1.9 1.9 2.3C9.6 8.8 10.2 5.5 12 3z",
  window: "M6 3.5h12a1 1 0 0 1 1 1v15a1 1 0 0 1-1 1H6a1 1 0 0 1-1-1v-15a1 1 0 0 1 1-1zM12 3.5v17M5 11h14",
  check: "M5 12.5l4.5 4.5L19 7.5",
  cross: "M6.5 6.5l11 11M17.5 6.5l-11 11",
  plus: "M12 5.5v13M5.5 12h13",
  minus: "M5.5 12h13",
  question: `${RING}M9.5 9.5a2.5 2.5 0 1 1 3.8 2.1c-.8.5-1.3 1-1.3 1.9M12 16.8h.01`,
  info: `${RING}M12 11v5.5M12 7.7h.01`,
  alert: "M12 4l9.5 16h-19zM12 10.5v4M12 17.2h.01",
  barred: `${RING}M5.7 5.7l12.6 12.6`,
  clock: `${RING}M12 7.5V12l3 2`,
  undo: "M8.5 4.5L4 9l4.5 4.5M4 9h10.5a5.25 5.25 0 0 1 0 10.5H10",
  arrow: "M5 12h14M13.5 6.5L19 12l-5.5 5.5",
  send: "M12 19V5M6 11l6-6 6 6",
  chevron: "M9.5 6l6 6-6 6",
  key: "M8 11a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM11.3 12.3L19.5 4M16.5 7l3 3",
  pause: "M9 5.5v13M15 5.5v13",
  suitcase:
    "M6 7.5h12a2 2 0 0 1 2 2V18a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V9.5a2 2 0 0 1 2-2zM9 7.5V4.5h6v3M8 7.5V20M16 7.5V20",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.3 15.3L20 20",
  wrench:
    "M17.5 3.9a5 5 0 0 0-6.6 6.3L4.2 16.9a2 2 0 0 0 2.9 2.9l6.7-6.7a5 5 0 0 0 6.3-6.6l-3.1 3.1-2.6-2.6z",
  target: `${RING}M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM12 12h.01`,
};

export type IconName = keyof typeof PATHS | Kind;

/** Always beside words or inside a labelled control, so screen readers skip it. */
export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={own(PATHS, name) ?? KINDS[name as Kind].app.icon} />
    </svg>
  );
}
