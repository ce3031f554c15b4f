import type { RoomSettings, Week } from "../model/climate.js";
import { MINUTE_MS } from "../model/duration.js";
import { own } from "../model/json.js";
import { roundToStep } from "../model/rounding.js";
import { type ClimateContext, readBoolean, readNumber } from "./context.js";
import { Heater } from "./heater.js";
import type { Members } from "./members.js";
import { Memory } from "./memory.js";
import { type Moment, type Plans, planOf } from "./plans.js";
import { FROST, isProtective, type Situation, type Target, targetOf } from "./target.js";
import { Valve } from "./valve.js";
import { parseWeek, Schedule } from "./week.js";

/** A sensor on a battery may take this long to report after a start. The valves keep their shift meanwhile. */
const SENSOR_GRACE_MS = 10 * MINUTE_MS;

export interface RoomMemory {
  frost?: boolean;
  /** Since when a window has been open, in steady time. */
  openSinceMs?: number;
  /** When a person last set the room, in steady time. Its members' earlier holds give way to that. */
  personAtMs?: number;
}

/** One room: what its devices sense, and what its members are told. */
export class Room {
  readonly valves: readonly Valve[];
  readonly heaters: readonly Heater[];
  /** Whether a valve calls for heat, as of the last `follow`. */
  callsForHeat = false;
  private readonly memory: Memory<RoomMemory>;
  private readonly firstWeek: Week;
  private schedule: Schedule;
  private awaitsSensorUntilMs: number;

  constructor(
    readonly id: string,
    readonly settings: RoomSettings,
    private readonly context: ClimateContext,
    private readonly members: Members,
  ) {
    this.valves = settings.thermostats.map((valve) => new Valve(valve, context, members));
    this.heaters = settings.heaters.map((heater) => new Heater(heater, context, members));
    this.memory = new Memory(context.keyValues("climate.rooms"), id, {});
    this.firstWeek = parseWeek(settings.first_week ?? {});
    this.schedule = new Schedule(this.firstWeek, context.settings.timezone);
    this.awaitsSensorUntilMs = settings.sensor ? context.steady.now() + SENSOR_GRACE_MS : -Infinity;
  }

  get name(): string {
    return this.context.words.device(this.id);
  }

  get sensor(): number | undefined {
    return readNumber(this.context.home, this.settings.sensor, "temperature");
  }

  /** By its own sensor, or else the mean of its valves'. */
  get temperature(): number | undefined {
    const readings = this.readings();
    const sum = readings.reduce((total, one) => total + one, 0);
    return readings.length === 0 ? undefined : roundToStep(sum / readings.length, 0.01);
  }

  get heating(): boolean {
    return this.callsForHeat || this.heaters.some(({ isOn }) => isOn);
  }

  get openSinceMs(): number | undefined {
    return this.memory.value.openSinceMs;
  }

  /** Every device that the room listens to. */
  get devices(): string[] {
    const { thermostats, heaters, sensor, windows } = this.settings;
    return [...thermostats, ...heaters, ...(sensor ? [sensor] : []), ...windows];
  }

  scheduleIn(plans: Plans): Schedule {
    const week = own(plans.weeks, this.id)?.week ?? this.firstWeek;
    if (week !== this.schedule.week) this.schedule = new Schedule(week, this.context.settings.timezone);
    return this.schedule;
  }

  situation(plans: Plans, { steadyMs }: Moment): Situation {
    return {
      room: this.id,
      schedule: this.scheduleIn(plans),
      setback: this.context.settings.climate.setback,
      frost: this.memory.value.frost === true,
      windowOpen: this.windowInMs(steadyMs) === 0,
      byHand: this.valves.map(({ byHand }) => byHand).find((setpoint) => setpoint !== undefined),
    };
  }

  target(plans: Plans, now: Moment): Target {
    return targetOf(plans, this.situation(plans, now), now);
  }

  /** How long it is until an open window counts: zero once it does, and `Infinity` while all are closed. */
  windowInMs(nowMs: number): number {
    return Math.max(0, (this.openSinceMs ?? Infinity) + this.settings.window_delay - nowMs);
  }

  notePerson(atMs: number): void {
    this.memory.update({ personAtMs: Math.max(atMs, this.memory.value.personAtMs ?? -Infinity) });
  }

  /** Takes in what the sensors say. A window that cannot be reached counts as closed, so that the room stays warm. */
  sense({ steadyMs }: Moment): void {
    const { frost, openSinceMs } = this.memory.value;
    if (this.sensor !== undefined) this.awaitsSensorUntilMs = -Infinity;
    const coldest = Math.min(...this.readings());
    if (coldest < Infinity)
      this.memory.update({ frost: coldest < (frost ? FROST.endsAt : FROST.beginsBelow) });
    const open = this.settings.windows.map((id) => readBoolean(this.context.home, id, "open"));
    if (open.includes(true)) this.memory.update({ openSinceMs: openSinceMs ?? steadyMs });
    else if (!open.includes(undefined) || this.members.connectingForMs() === 0)
      this.memory.update({ openSinceMs: undefined });
  }

  /** Tells each member what the target needs of it. */
  follow(plans: Plans, target: Target, { steadyMs }: Moment): void {
    const { sensor, temperature } = this;
    const reason = `${this.name}: ${this.context.words.targetReason(target.reason)}`;
    const { personAtMs } = this.memory.value;
    const context = {
      protective: isProtective(target),
      personAtMs: personAtMs && this.context.steady.toWall(personAtMs),
      follows: this.causeOf(plans, target),
    };
    const awaitsSensor = steadyMs < this.awaitsSensorUntilMs;
    for (const valve of this.valves) {
      // A valve that was fed its own reading would never see the room change.
      const isSensor = valve.id === this.settings.sensor;
      valve.follow({ target, reason, context, sensor: isSensor ? undefined : sensor, awaitsSensor });
    }
    this.callsForHeat = this.valves.map((valve) => valve.wantsHeat(target, temperature)).includes(true);
    const setpoint = target.mode === "heat" && target.reason !== "window" ? target.setpoint : undefined;
    for (const heater of this.heaters) heater.follow({ setpoint, temperature: sensor, reason, context });
  }

  private readings(): number[] {
    const { sensor } = this;
    return sensor === undefined ? this.valves.flatMap(({ temperature }) => temperature ?? []) : [sensor];
  }

  /** The id of the request that gave the target. */
  private causeOf(plans: Plans, { reason, setBy }: Target): string | undefined {
    const stamps: Partial<Record<Target["reason"], string>> = {
      holiday: plans.holiday.stamp,
      away: plans.presence.stamp,
      week: own(plans.weeks, this.id)?.stamp,
      off: planOf(plans, this.id).stamp,
    };
    return setBy.setpoint?.actionId ?? (stamps[reason] || undefined);
  }
}
