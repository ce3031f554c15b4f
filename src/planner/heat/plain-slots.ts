import type { TargetSpan, ZoneSettings } from "../../model/climate.js";
import { DAY_MS, HOUR_MS } from "../../model/duration.js";
import type { RoomMode, TargetReason } from "../../model/kinds/room.js";
import { byHour, type WeatherView } from "../../model/weather.js";
import { QUARTER_MS, quartersIn, type Stretch } from "../quarters.js";
import type { PlainSlot } from "./band.js";
import { type Conditions, type Outdoors, withLateWeather } from "./model.js";

/** How long it takes for half of the forecast's present error to fade. */
const ERROR_HALF_LIFE_MS = 3 * HOUR_MS;

const FREEDOMS: Partial<Record<TargetReason, PlainSlot["freedom"]>> = { week: "week", holiday: "warm_up" };

/** Whether the plan may move a target that has this reason. All else wins over it. */
export function isSteerable(reason: unknown): boolean {
  return reason === "plan" || Object.hasOwn(FREEDOMS, String(reason));
}

/** The quarter-hours of a stretch whose weather is known. */
export function weatherBehind(weather: WeatherView, stretch: Stretch): Outdoors[] {
  const hourAt = byHour(weather.past(stretch.fromMs - HOUR_MS, stretch.untilMs));
  return quartersIn(stretch).flatMap((startMs) => {
    const { outdoorC, sunWM2 = 0 } = hourAt(startMs) ?? {};
    return outdoorC === undefined ? [] : { startMs, outdoorC, sunWM2 };
  });
}

/** Undefined if there is no forecast for the present. Past its end, a forecast's last day repeats. */
export function weatherAhead(weather: WeatherView, starts: readonly number[]): Conditions[] | undefined {
  const hourAt = byHour(weather.forecast().filter(({ outdoorC }) => outdoorC !== undefined));
  const [firstMs = 0] = starts;
  let last = hourAt(firstMs);
  if (!last) return undefined;
  const errorC = Number(weather.now().outdoorC) - Number(last.outdoorC) || 0;
  const ahead = starts.map((startMs) => {
    last = hourAt(startMs) ?? hourAt(startMs - DAY_MS) ?? last;
    const outdoorC = Number(last?.outdoorC) + errorC * 0.5 ** ((startMs - firstMs) / ERROR_HALF_LIFE_MS);
    return { startMs, outdoorC, sunWM2: last?.sunWM2 ?? 0 };
  });
  const behind = weatherBehind(weather, { fromMs: firstMs - DAY_MS, untilMs: firstMs });
  return withLateWeather([...behind, ...ahead]).slice(behind.length);
}

export function spanAt(spans: readonly TargetSpan[], timeMs: number): TargetSpan | undefined {
  return spans.find(({ untilMs }) => timeMs < untilMs);
}

/** A zone's targets by slot, for one mode. While it is in another, it counts as off. */
export function plainSlots(
  spans: readonly TargetSpan[],
  ahead: readonly Conditions[],
  { kind, warm_up }: ZoneSettings,
  mode: RoomMode,
): PlainSlot[] {
  // A tank's week says when to heat, and not when to be hot. Only a holiday's end is a time to be ready for.
  const isDue = (span: TargetSpan | undefined): span is TargetSpan =>
    span?.reason === "week" &&
    span.mode === mode &&
    warm_up &&
    (kind === "room" || spans[spans.indexOf(span) - 1]?.reason === "holiday");
  const sign = mode === "cool" ? -1 : 1;
  return ahead.map((conditions) => {
    const [first, last] = [0, QUARTER_MS - 1].map((intoMs) => spanAt(spans, conditions.startMs + intoMs));
    const isOn = first?.mode === mode && first.setpoint !== undefined;
    // A warmer slot that begins between two quarter-hours is met at the earlier one.
    const span =
      isOn && isDue(last) && sign * Number(last.setpoint) > sign * Number(first.setpoint) ? last : first;
    const isShared = !isSteerable(last?.reason) || (span === first && last?.setpoint !== first?.setpoint);
    return {
      ...conditions,
      setpoint: isOn ? span?.setpoint : undefined,
      freedom: (isOn && !isShared && FREEDOMS[first.reason]) || "none",
      earlyForMs: span === first ? undefined : span?.fromMs,
      due: isDue(span) ? span.setpoint : undefined,
    };
  });
}
