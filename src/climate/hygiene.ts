import type { RoomStatus, TankSettings } from "../model/climate.js";
import { isoTime } from "../model/clock.js";
import { DAY_MS, HOUR_MS } from "../model/duration.js";
import { parseTimeOfDay } from "../model/moment.js";
import { parseDays, type Slots, weeklySlots } from "../model/slots.js";
import { durationWords } from "../model/words/names.js";
import type { ClimateContext } from "./context.js";
import { Memory } from "./memory.js";
import type { Moment } from "./plans.js";

/** A thermostat lets the water fall a little under its setpoint, so a run aims this much higher than it needs. */
const MARGIN = 2;
/** A run that has not passed by then has failed. */
const LONGEST_RUN_MS = 6 * HOUR_MS;
/** Water that has stood through a holiday gets a run this long before its end. */
const BEFORE_RETURN_MS = 4 * HOUR_MS;

/** Times are on the wall clock. */
export interface HygieneMemory {
  /** Every slot up to this time has been dealt with. */
  seenMs?: number;
  /** The end of the last holiday that has had its run. */
  holidayMs?: number;
  /** A run is due, or under way. */
  owed?: boolean;
  passedMs?: number;
  /** The last run failed, and this is the warmest that the water was seen. */
  failed?: { reached?: number };
}

interface Facts {
  temperature: number | undefined;
  /** False under the kill switch, and while the tank is to be left cold. A run then waits. */
  mayRun: boolean;
  holidayUntilMs: number | undefined;
}

/** A tank's weekly run against legionella. It passes by the temperature measured, and never by a command sent. */
export class Hygiene {
  private readonly memory: Memory<HygieneMemory>;
  private readonly slots: Slots;
  // These two are not stored: nobody knows what the water did while the daemon was down.
  private hotSinceMs?: number;
  private run?: { sinceMs: number; reached?: number };

  constructor(
    private readonly id: string,
    private readonly settings: TankSettings["hygiene"],
    private readonly context: ClimateContext,
  ) {
    this.memory = new Memory(context.keyValues("climate.hygiene"), id, {});
    const time = parseTimeOfDay(settings.at) ?? { hour: 0, minute: 0 };
    this.slots = weeklySlots(parseDays(settings.days) ?? [], time, context.settings.timezone);
  }

  /** What the tank is to be heated to, while a run is under way. */
  get setpoint(): number | undefined {
    return this.run && this.settings.temperature + MARGIN;
  }

  get status(): RoomStatus["hygiene"] {
    const { passedMs, seenMs, owed } = this.memory.value;
    const nextMs =
      owed || seenMs === undefined ? undefined : this.slots(Math.max(seenMs, this.context.clock.now()));
    if (!this.settings.enabled) return undefined;
    return {
      passed_at: passedMs ? isoTime(passedMs) : undefined,
      next_at: nextMs ? isoTime(nextMs) : undefined,
    };
  }

  /** A sentence on the last run, if it failed and none has passed since. */
  get failure(): string | undefined {
    const { failed } = this.memory.value;
    if (!failed || !this.settings.enabled) return undefined;
    const degrees = (value: number): string => this.context.words.amount(value, "°C");
    const seen =
      failed.reached === undefined ? "Its temperature was unknown" : `It reached ${degrees(failed.reached)}`;
    const aim = `${degrees(this.settings.temperature)} for ${durationWords(this.settings.for)}`;
    return `The last hygiene run did not keep the water at ${aim}. ${seen}.`;
  }

  review({ temperature, mayRun, holidayUntilMs }: Facts, now: Moment): void {
    if (!this.settings.enabled) return;
    this.measure(temperature, now);
    this.schedule(holidayUntilMs, now.wallMs);
    const isAway = holidayUntilMs !== undefined && holidayUntilMs !== this.memory.value.holidayMs;
    this.run =
      this.memory.value.owed && mayRun && !isAway ? (this.run ?? { sinceMs: now.steadyMs }) : undefined;
    if (!this.run) return;
    if (temperature !== undefined) this.run.reached = Math.max(temperature, this.run.reached ?? -Infinity);
    if (now.steadyMs - this.run.sinceMs >= LONGEST_RUN_MS && this.hotSinceMs === undefined)
      this.fail(this.run.reached);
  }

  /** Any stretch that is hot enough counts, whatever heated the water. */
  private measure(temperature: number | undefined, { wallMs, steadyMs }: Moment): void {
    const isHot = Number(temperature) >= this.settings.temperature;
    this.hotSinceMs = isHot ? (this.hotSinceMs ?? steadyMs) : undefined;
    const { owed, passedMs = -Infinity } = this.memory.value;
    const hasPassed = steadyMs - (this.hotSinceMs ?? Infinity) >= this.settings.for;
    if (hasPassed && (owed || Math.abs(wallMs - passedMs) >= HOUR_MS))
      this.memory.update({ passedMs: Math.floor(wallMs), owed: undefined, failed: undefined });
  }

  /** A slot that was missed is made up for. */
  private schedule(holidayUntilMs: number | undefined, wallMs: number): void {
    const { seenMs = Infinity, holidayMs, passedMs = -Infinity } = this.memory.value;
    if (seenMs > wallMs) this.memory.update({ seenMs: Math.floor(wallMs) });
    else if ((this.slots(seenMs) ?? Infinity) <= wallMs)
      this.memory.update({ seenMs: Math.floor(wallMs), ...(wallMs - passedMs > DAY_MS && { owed: true }) });
    if (holidayUntilMs !== holidayMs && (holidayUntilMs ?? Infinity) - wallMs <= BEFORE_RETURN_MS)
      this.memory.update({ holidayMs: holidayUntilMs, owed: true });
  }

  private fail(reached: number | undefined): void {
    const { words, notify } = this.context;
    this.run = undefined;
    this.memory.update({ owed: undefined, failed: { reached } });
    notify({
      event: "room",
      subject: `${this.id} hygiene`,
      title: `${words.device(this.id)} missed its hygiene run`,
      message: `${this.failure} Check the heater, and how hot it may be set.`,
    });
  }
}
