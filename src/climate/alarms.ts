import { HOUR_MS, MINUTE_MS } from "../model/duration.js";
import { mapValues } from "../model/json.js";
import { Alarm } from "./alarm.js";
import type { ClimateContext } from "./context.js";
import { FROST, type Target } from "./target.js";
import type { Zone } from "./zone.js";

/** This far from its target, a room is not merely slow. */
const FAR_DEGREES = { room: 2, water_heater: 12 };
/** A room that gains this much is still on its way, so its wait starts again. */
const PROGRESS_DEGREES = 0.5;
const NEAR_FROST = FROST.beginsBelow + 1;
/** How long each trouble lasts before a person is told. */
const PATIENCE_MS = {
  far: 3 * HOUR_MS,
  frost: 2 * MINUTE_MS,
  window: 2 * HOUR_MS,
  blind: HOUR_MS,
  hot: 2 * MINUTE_MS,
};

type Trouble = keyof typeof PATIENCE_MS;

/** Tells a person of a room that needs one. */
export class RoomAlarms {
  private readonly alarms: Record<Trouble, Alarm>;
  private gapWhenFar = Infinity;

  constructor(
    private readonly room: Zone,
    private readonly context: ClimateContext,
  ) {
    this.alarms = mapValues(
      PATIENCE_MS,
      (ms, trouble) => new Alarm(`${room.id} ${trouble}`, ms, context.notify),
    ) as Record<Trouble, Alarm>;
  }

  /** `obstacles` says what keeps the room's members or its heat source from acting. */
  review(target: Target, obstacles: readonly string[], nowMs: number): void {
    const { room, alarms } = this;
    const { words, view } = this.context;
    const { name, temperature } = room;
    const degrees = (value: number | undefined): string => words.amount(Number(value), "°C");
    const causes = view.killSwitch().engaged ? ["The kill switch is engaged."] : obstacles;

    const isSet = target.mode !== "off" && target.reason !== "window" && target.reason !== "manual";
    const gap = (Number(target.setpoint) - Number(temperature)) * (target.mode === "cool" ? -1 : 1);
    if (!(gap > this.gapWhenFar - PROGRESS_DEGREES)) alarms.far.clear();
    if (!alarms.far.isWaiting) this.gapWhenFar = gap;
    alarms.far.watch(isSet && gap >= FAR_DEGREES[room.settings.kind], nowMs, () => [
      `${name} stays too ${target.mode === "cool" ? "warm" : "cold"}`,
      `${name} is at ${degrees(temperature)}, and has not been nearing its target of ${degrees(target.setpoint)}.`,
      ...causes,
    ]);
    alarms.frost.watch(Number(temperature) < NEAR_FROST && causes.length > 0, nowMs, () => [
      `${name} is close to freezing`,
      `${name} is at ${degrees(temperature)}, and Hearthgate cannot heat it.`,
      ...causes,
    ]);
    alarms.hot.watch(room.isTooHot && room.heaters.some(({ isOn }) => isOn), nowMs, () => [
      `${name} is overheating`,
      `${name} is at ${degrees(temperature)}, and its heater is still on. Switch it off by hand.`,
      ...causes,
    ]);
    alarms.window.watch(target.reason === "window", nowMs, () => [
      `A window is still open in ${name}`,
      `${name} stays turned down until it is closed. If it is closed, check its sensor.`,
    ]);
    alarms.blind.watch(isSet && room.heaters.length > 0 && room.sensor === undefined, nowMs, () => [
      `${name} has no temperature`,
      `The sensor of ${name} says nothing, so its heaters stay off.`,
    ]);
  }
}
