import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Calls } from "../../../model/api.js";
import type { Device } from "../../../model/device.js";
import type { AVAILABLE } from "../../../model/history.js";
import { own } from "../../../model/json.js";
import { KINDS } from "../../../model/kinds/index.js";
import type { Value } from "../../../model/kinds.js";
import { MINUTE_MS } from "../../../model/time-units.js";
import { labelOf, unitOf } from "../../../model/words/names.js";
import type { ChartData, Colour, Lane, Line } from "../../chart/chart-data.js";
import { TimeChart } from "../../chart/time-chart.js";
import { Awaiting } from "../../components/blocks.js";
import { useLoaded } from "../../link/hooks.js";
import { call } from "../../link/link.js";
import { type Group, groupsOf } from "../../state/groups.js";
import { propertiesOf } from "../../words/values.js";
import { wording } from "../../words/wording.js";

type Day = Calls["device.history"]["result"];

const REACHABLE: typeof AVAILABLE = "$available";
const POINTS = 480;
/** Finer than the points of a whole day, and coarse enough that a fast meter costs a phone little. */
const STEP_S = 60;
const SHORTEST_MS = 15 * MINUTE_MS;
const MOST_LANES = 2;
const COLOURS: readonly Colour[] = ["green", "blue", "gold", "ember"];
const OWN_COLOURS: Record<string, Colour> = {
  temperature: "ember",
  humidity: "blue",
  soc: "green",
  brightness: "gold",
  flow_w: "blue",
  pv_w: "gold",
  load_w: "slate",
  grid_w: "blue",
};

async function readDay(device: string): Promise<Day> {
  const day = await call("device.history", { device, step_s: STEP_S });
  for (let { next } = day; next; ) {
    const page = await call("device.history", { device, from: next, to: day.to, step_s: STEP_S });
    day.samples = day.samples.concat(page.samples);
    next = page.next;
  }
  return day;
}

/** A value stands until its next sample, and is unknown while the device is away. */
function valuesAt(timesMs: readonly number[], day: Day, name: string): (number | null)[] {
  const samples = day.samples.filter(({ property }) => property === name || property === REACHABLE);
  const state: Record<string, Value | undefined> = { ...day.initial };
  let index = 0;
  return timesMs.map((timeMs) => {
    for (let sample = samples[index]; sample && Date.parse(sample.at) <= timeMs; sample = samples[++index]) {
      state[sample.property] = sample.value ?? undefined;
    }
    return state[name] === undefined || state[REACHABLE] === false ? null : Number(state[name]);
  });
}

function laneOf(device: Device, names: Group<string>, valuesOf: (name: string) => Line["values"]): Lane {
  const [first] = names;
  const isSwitch = typeof device.state[first] === "boolean";
  const isPercent = unitOf(device, first) === "%";
  const lines = names.map((name, place): Line => {
    const isSetting = device.properties[name]?.writable;
    // A setting beside a reading, such as a target beside the temperature, is the quieter line.
    const isGuide = isSetting && names.length > 1;
    return {
      label: labelOf(name, device),
      colour: isGuide ? "slate" : (own(OWN_COLOURS, name) ?? COLOURS[place % COLOURS.length] ?? "green"),
      values: valuesOf(name),
      stepped: isSwitch || isSetting,
      dashed: isGuide,
      filled: !isGuide && (isSwitch || isPercent || name === "pv_w" || name === "flow_w"),
    };
  });
  return {
    lines,
    range: isSwitch ? [0, 1] : isPercent ? [0, 100] : undefined,
    words: (value) => wording.value(device, first, isSwitch ? value > 0 : value),
  };
}

function hasMoved({ lines }: Lane): boolean {
  return lines.some(({ values }) => new Set(values.filter((value) => value !== null)).size > 1);
}

function chartOf(device: Device, day: Day): ChartData {
  const toMs = Date.parse(day.to);
  const firstKnown = Object.keys(day.initial).length > 0 ? day.from : (day.samples[0]?.at ?? day.to);
  const spanMs = Math.max(SHORTEST_MS, toMs - Date.parse(firstKnown));
  const timesMs = Array.from({ length: POINTS + 1 }, (_, index) => toMs - spanMs * (1 - index / POINTS));
  const isDrawn = (name: string): boolean =>
    ["number", "boolean"].includes(typeof device.state[name]) &&
    !KINDS[device.kind].app.uncharted?.includes(name);
  // The last point is the live value, so that the chart agrees with the controls below it.
  const valuesOf = (name: string): Line["values"] =>
    valuesAt(timesMs, day, name).with(-1, device.available ? Number(device.state[name]) : null);
  const lanes = groupsOf(propertiesOf(device).filter(isDrawn), (name) => unitOf(device, name) ?? name)
    .slice(0, MOST_LANES)
    .map((names) => laneOf(device, names, valuesOf));
  return { timesMs, lanes: lanes.filter((lane, place) => place === 0 || hasMoved(lane)) };
}

export function DayChart({ device }: { device: Device }): VNode | null {
  const { answer, problem } = useLoaded(device.id, () => readDay(device.id));
  const chart = useMemo(() => answer && chartOf(device, answer), [answer, device]);
  if (!chart) {
    return (
      <div class="chart-space">
        <Awaiting problem={problem} />
      </div>
    );
  }
  return chart.lanes.length > 0 ? <TimeChart label="The last 24 hours" present="Now" chart={chart} /> : null;
}
