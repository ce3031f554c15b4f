import { membersOf, type RoomStatus, type Week, type ZoneSettings } from "../model/climate.js";
import { own } from "../model/json.js";
import { setActionOf } from "../model/kinds.js";
import { roundToStep } from "../model/rounding.js";
import type { ClimateContext } from "./context.js";
import { Heater, type HeaterOrders } from "./heater.js";
import type { Members } from "./members.js";
import { Memory } from "./memory.js";
import { type Moment, type Plans, planOf } from "./plans.js";
import { isProtective, type Situation, type Target, targetOf } from "./target.js";
import type { Orders, Valve } from "./valve.js";
import { parseWeek, type Range, Schedule } from "./week.js";
import { type SensorMemory, ZoneSensor } from "./zone-sensor.js";

/** Past this, and past the target, a plug goes off whoever switched it on. */
const HOTTEST = { room: 26, water_heater: 60 };

export interface ZoneMemory extends SensorMemory {
  frost?: boolean;
  /** Since when a window has been open, in steady time. */
  openSinceMs?: number;
  /** When a person last set the zone, in steady time. Its members' earlier holds give way to that. */
  personAtMs?: number;
}

/** What rooms and hot-water tanks have in common: a week, a target, and members that are kept at it. */
export abstract class Zone {
  abstract readonly valves: readonly Valve[];
  readonly heaters: readonly Heater[];
  /** Whether it wants the heat source's heat, as of the last `follow`. */
  callsForHeat = false;
  /** Whether no plug may heat it further, as of the last `follow`. */
  isTooHot = false;
  protected readonly memory: Memory<ZoneMemory>;
  private readonly thermometer: ZoneSensor;
  private readonly firstWeek: Week;
  private schedule: Schedule;

  constructor(
    readonly id: string,
    readonly settings: ZoneSettings,
    /** The setpoints that its week may have. */
    readonly range: Range,
    protected readonly context: ClimateContext,
    protected readonly members: Members,
  ) {
    this.heaters = settings.heaters.map((heater) => new Heater(heater, context, members));
    this.memory = new Memory(context.keyValues("climate.rooms"), id, {});
    this.thermometer = new ZoneSensor(settings, context, this.memory);
    this.firstWeek = parseWeek(settings.first_week ?? {}, range);
    this.schedule = new Schedule(this.firstWeek, context.settings.timezone);
  }

  abstract situation(plans: Plans, now: Moment): Situation;

  /** Takes in what the sensors say. */
  abstract sense(plans: Plans, now: Moment): void;

  /** Tells each member what the target needs of it. */
  abstract follow(plans: Plans, target: Target, now: Moment): void;

  /** How soon its situation changes with time alone. */
  abstract changesInMs(now: Moment): number;

  /** What its status has that the other kind's has not. */
  abstract particulars(): Pick<RoomStatus, "problems" | "hygiene">;

  get name(): string {
    return this.context.words.device(this.id);
  }

  /** The action that overrides its target. */
  get action(): string {
    return setActionOf(this.settings.kind);
  }

  get sensor(): number | undefined {
    return this.thermometer.reading;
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

  /** Unlike `heating`, it does not go by a plug that is not doing as it is told. */
  get wantsHeat(): boolean {
    return (this.valves.length > 0 && this.callsForHeat) || this.heaters.some(({ isNeeded }) => isNeeded);
  }

  /** Every device that it listens to. */
  get devices(): string[] {
    const { sensor, windows } = this.settings;
    return [...membersOf(this.settings), ...(sensor ? [sensor] : []), ...windows];
  }

  scheduleIn(plans: Plans): Schedule {
    const week = own(plans.weeks, this.id)?.week ?? this.firstWeek;
    if (week !== this.schedule.week) this.schedule = new Schedule(week, this.context.settings.timezone);
    return this.schedule;
  }

  target(plans: Plans, now: Moment): Target {
    return targetOf(plans, this.situation(plans, now), now);
  }

  notePerson(atMs: number): void {
    this.memory.update({ personAtMs: Math.max(atMs, this.memory.value.personAtMs ?? -Infinity) });
  }

  protected get byHand(): number | undefined {
    return this.valves.map(({ byHand }) => byHand).find((setpoint) => setpoint !== undefined);
  }

  protected readings(): number[] {
    const { sensor } = this;
    return sensor === undefined ? this.valves.flatMap(({ temperature }) => temperature ?? []) : [sensor];
  }

  protected followHeaters(orders: Omit<HeaterOrders, "temperature">): void {
    this.thermometer.noteHeating(this.heaters.some(({ isOn }) => isOn));
    const { sensor: temperature } = this;
    this.isTooHot = Number(temperature) > Math.max(HOTTEST[this.settings.kind], orders.setpoint ?? 0);
    for (const heater of this.heaters) {
      // Only a protective request passes a person's hold, or ends another's lease.
      const context = this.isTooHot && heater.isOn ? { ...orders.context, protective: true } : orders.context;
      heater.follow({ ...orders, temperature, context });
    }
  }

  /** What goes with each request to a member. */
  protected ordersFor(plans: Plans, target: Target): Pick<Orders, "target" | "reason" | "context"> {
    const { words, steady } = this.context;
    const { personAtMs } = this.memory.value;
    const context = {
      protective: isProtective(target),
      personAtMs: personAtMs && steady.toWall(personAtMs),
      follows: this.causeOf(plans, target),
    };
    return { target, reason: `${this.name}: ${words.targetReason(target.reason)}`, context };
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
