import type { VNode } from "preact";
import { useHomeNowMs } from "../state/home-clock.js";
import { countdownWords } from "../words/time.js";

export function Countdown({ until }: { until: string }): VNode {
  const leftMs = Date.parse(until) - useHomeNowMs();
  return <span role="timer">{countdownWords(leftMs)}</span>;
}
