import UPlot from "uplot";
import { wording } from "../words/wording.js";
import "uplot/dist/uPlot.min.css";
import { house } from "../state/house.js";
import type { ChartData, Lane, Line } from "./chart-data.js";

// All that touches uPlot, which is loaded with the first chart.

/** The shares of a lane's height that stay clear above and below its values. */
const HEADROOM = 0.2;
const FOOTROOM = 0.08;
const TICK_SECONDS = [5, 15, 30, 60, 120, 180, 360, 720, 1440].map((minutes) => minutes * 60);

function themeColour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

function font(scale = 1): string {
  return `${12 * scale}px ${getComputedStyle(document.body).fontFamily}`;
}

/** Round numbers just outside the values. An area is measured from zero. */
function rangeOf({ range, lines }: Lane): [number, number] {
  if (range) return range;
  const values = lines.flatMap((line) => [
    ...line.values.filter((value) => value !== null),
    ...(line.filled ? [0] : []),
  ]);
  const [least, most] = values.length > 0 ? [Math.min(...values), Math.max(...values)] : [0, 0];
  const step = 10 ** Math.floor(Math.log10(Math.max((most - least) / 2, Math.abs(most) / 10) || 1));
  const low = Math.floor(least / step) * step;
  return [low, Math.max(Math.ceil(most / step) * step, low + step)];
}

/** Stretches a lane's scale over the whole plot, so that its own range fills just its band. */
function laneScale(lane: Lane, place: number, count: number): UPlot.Scale {
  const [low, high] = rangeOf(lane);
  const band = (high - low) / (1 - HEADROOM - FOOTROOM);
  return { range: [low - band * (FOOTROOM + count - 1 - place), high + band * (HEADROOM + place)] };
}

function seriesOf({ colour, stepped, filled, dashed }: Line, scale: string): UPlot.Series {
  return {
    scale,
    width: 2,
    stroke: () => themeColour(colour),
    fill: filled ? () => `${themeColour(colour)}26` : undefined,
    fillTo: 0,
    dash: dashed ? [4 * devicePixelRatio, 3 * devicePixelRatio] : undefined,
    paths: stepped ? UPlot.paths.stepped?.({ align: 1 }) : undefined,
    points: { show: false },
  };
}

/** Each lane's top, bottom and zero, and the present moment. */
function drawGuides(drawn: UPlot, { lanes, nowMs }: ChartData): void {
  const { ctx: pen, bbox } = drawn;
  const pixel = devicePixelRatio;
  pen.save();
  pen.font = font(pixel);
  pen.textAlign = "right";
  pen.textBaseline = "middle";
  for (const [place, lane] of lanes.entries()) {
    const [low, high] = rangeOf(lane);
    for (const value of low < 0 && high > 0 ? [low, 0, high] : [low, high]) {
      const y = Math.round(drawn.valToPos(value, `lane${place}`, true));
      pen.fillStyle = themeColour("line");
      pen.fillRect(bbox.left, y, bbox.width, pixel);
      pen.fillStyle = themeColour("muted");
      if (value === low || value === high) pen.fillText(lane.words(value), bbox.left - 6 * pixel, y);
    }
  }
  if (nowMs !== undefined) {
    const x = Math.round(drawn.valToPos(nowMs / 1000, "x", true));
    pen.fillStyle = themeColour("muted");
    pen.fillRect(x, bbox.top + 4 * pixel, pixel, bbox.height - 4 * pixel);
    pen.textAlign = "center";
    pen.fillText("now", x, bbox.top - 4 * pixel);
  }
  pen.restore();
}

function timeAxis(): UPlot.Axis {
  const midnight = (timeMs: number): boolean =>
    wording.format(timeMs - 1, "weekday") !== wording.format(timeMs, "weekday");
  return {
    font: font(),
    size: 26,
    space: 64,
    incrs: TICK_SECONDS,
    stroke: () => themeColour("muted"),
    grid: { stroke: () => themeColour("line"), width: 1 },
    ticks: { show: false },
    values: (_drawn, ticks) =>
      ticks.map((seconds) => wording.format(seconds * 1000, midnight(seconds * 1000) ? "weekday" : "clock")),
  };
}

/** Draws into `element`, and follows its size and the theme until `stop`. */
export function plot(
  element: HTMLElement,
  chart: ChartData,
  onPoint: (index?: number) => void,
  stop: AbortSignal,
): void {
  const { timesMs, lanes } = chart;
  const size = (): { width: number; height: number } => ({
    width: element.clientWidth,
    height: element.clientHeight,
  });
  const drawn = new UPlot(
    {
      ...size(),
      padding: [12, 6, 0, 46],
      tzDate: (seconds) => UPlot.tzDate(new Date(seconds * 1000), house().timezone),
      legend: { show: false },
      cursor: { y: false, drag: { x: false, y: false }, points: { size: 7 } },
      scales: Object.fromEntries(
        lanes.map((lane, place) => [`lane${place}`, laneScale(lane, place, lanes.length)]),
      ),
      series: [
        {},
        ...lanes.flatMap(({ lines }, place) => lines.map((line) => seriesOf(line, `lane${place}`))),
      ],
      axes: [timeAxis(), { show: false }],
      hooks: {
        drawAxes: [(self) => drawGuides(self, chart)],
        setCursor: [({ cursor }) => onPoint(cursor.idx ?? undefined)],
      },
    },
    [
      timesMs.map((timeMs) => timeMs / 1000),
      ...lanes.flatMap(({ lines }) => lines.map(({ values }) => values)),
    ],
    element,
  );
  // uPlot itself follows only a mouse.
  drawn.over.addEventListener("pointermove", ({ offsetX, offsetY }) =>
    drawn.setCursor({ left: offsetX, top: offsetY }),
  );
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => drawn.redraw(), {
    signal: stop,
  });
  const resizes = new ResizeObserver(() => drawn.setSize(size()));
  resizes.observe(element);
  stop.addEventListener("abort", () => {
    resizes.disconnect();
    drawn.destroy();
  });
}
