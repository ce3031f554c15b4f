import { HOUR_MS, MINUTE_MS } from "../model/duration.js";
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
const REMINDER_MS = 12 * HOUR_MS;

type Trouble = keyof typeof PATIENCE_MS;

/** Tells a person of a room that needs one: once, and again each half day for as long as it lasts. */
export class RoomAlarms {
  /** When each present trouble is next to be told, in steady time. */
  private readonly dueMs = new Map<Trouble, number>();
  private gapWhenFar = Infinity;

  constructor(
    private readonly room: Zone,
    private readonly context: ClimateContext,
  ) {}

  /** `obstacles` says what keeps the room's members or its heat source from acting. */
  review(target: Target, obstacles: readonly string[], nowMs: number): void {
    const { room } = this;
    const { words, view } = this.context;
    const { name, temperature } = room;
    const degrees = (value: number | undefined): string => words.amount(Number(value), "°C");
    const causes = view.killSwitch().engaged ? ["The kill switch is engaged."] : obstacles;

    const isSet = target.mode !== "off" && target.reason !== "window" && target.reason !== "manual";
    const gap = (Number(target.setpoint) - Number(temperature)) * (target.mode === "cool" ? -1 : 1);
    if (!(gap > this.gapWhenFar - PROGRESS_DEGREES)) this.dueMs.delete("far");
    if (!this.dueMs.has("far")) this.gapWhenFar = gap;
    this.watch("far", isSet && gap >= FAR_DEGREES[room.settings.kind], nowMs, () => [
      `${name} stays too ${target.mode === "cool" ? "warm" : "cold"}`,
      `${name} is at ${degrees(temperature)}, and has not been nearing its target of ${degrees(target.setpoint)}.`,
      ...causes,
    ]);
    this.watch("frost", Number(temperature) < NEAR_FROST && causes.length > 0, nowMs, () => [
      `${name} is close to freezing`,
      `${name} is at ${degrees(temperature)}, and Hearthgate cannot heat it.`,
      ...causes,
    ]);
    this.watch("hot", room.isTooHot && room.heaters.some(({ isOn }) => isOn), nowMs, () => [
      `${name} is overheating`,
      `${name} is at ${degrees(temperature)}, and its heater is still on. Switch it off by hand.`,
      ...causes,
    ]);
    this.watch("window", target.reason === "window", nowMs, () => [
      `A window is still open in ${name}`,
      `${name} stays turned down until it is closed. If it is closed, check its sensor.`,
    ]);
    this.watch("blind", isSet && room.heaters.length > 0 && room.sensor === undefined, nowMs, () => [
      `${name} has no temperature`,
      `The sensor of ${name} says nothing, so its heaters stay off.`,
    ]);
  }

  /** `text` gives a title, and then the sentences of the message. */
  private watch(trouble: Trouble, isPresent: boolean, nowMs: number, text: () => string[]): void {
    if (!isPresent) {
      this.dueMs.delete(trouble);
      return;
    }
    const dueMs = this.dueMs.get(trouble) ?? nowMs + PATIENCE_MS[trouble];
    this.dueMs.set(trouble, dueMs > nowMs ? dueMs : nowMs + REMINDER_MS);
    if (dueMs > nowMs) return;
    const [title = "", ...sentences] = text();
    this.context.notify({
      event: "room",
      subject: `${this.room.id} ${trouble}`,
      title,
      message: sentences.join(" "),
    });
  }
}
