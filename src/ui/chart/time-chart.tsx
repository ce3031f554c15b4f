import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { capitalise } from "../../model/words/names.js";
import { Note } from "../components/blocks.js";
import { wording } from "../words/wording.js";
import type { ChartData } from "./chart-data.js";

interface ChartProps {
  label: string;
  /** What the legend calls the present values. */
  present: string;
  chart: ChartData;
}

/** A chart whose legend gives the values under the finger, or else the present ones. */
export function TimeChart({ label, present, chart }: ChartProps): VNode {
  const canvas = useRef<HTMLDivElement>(null);
  const [pointedAt, setPointedAt] = useState<number>();
  const [failed, setFailed] = useState(false);
  useEffect(() => {
    const shown = new AbortController();
    import("./plot.js").then(
      ({ plot }) =>
        canvas.current && !shown.signal.aborted && plot(canvas.current, chart, setPointedAt, shown.signal),
      () => setFailed(true),
    );
    return () => shown.abort();
  }, [chart]);

  const { timesMs, lanes, nowMs = Infinity } = chart;
  const index = pointedAt ?? timesMs.findLastIndex((timeMs) => timeMs <= nowMs);
  const timeMs = timesMs[index];
  return (
    <figure class="chart">
      <figcaption>
        <strong>
          {pointedAt === undefined || timeMs === undefined ? present : capitalise(wording.time(timeMs))}
        </strong>
        {lanes.flatMap(({ lines, words }) =>
          lines.map(({ label: name, colour, dashed, partial, values }) => {
            const value = values[index];
            if (partial && typeof value !== "number") return null;
            return (
              <span key={name} class="key" data-colour={colour} data-dashed={dashed}>
                {name} <b>{typeof value === "number" ? words(value) : "–"}</b>
              </span>
            );
          }),
        )}
      </figcaption>
      {failed && <Note tone="bad">The chart could not be loaded. Reload the page to try again.</Note>}
      <div ref={canvas} class="chart-canvas" role="img" aria-label={label} />
    </figure>
  );
}
