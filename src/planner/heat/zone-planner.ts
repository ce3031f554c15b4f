import { membersOf, type TargetSpan, type ZoneSettings } from "../../model/climate.js";
import { DAY_MS, HOUR_MS } from "../../model/duration.js";
import type { ZoneFit } from "../../model/energy.js";
import { own } from "../../model/json.js";
import { setActionOf } from "../../model/kinds.js";
import type { Policy } from "../../model/policy.js";
import { roundToStep } from "../../model/rounding.js";
import type { PlannerContext } from "../context.js";
import type { Draws } from "../draws.js";
import { paceOf, wearOf } from "../pace.js";
import { QUARTER_MS, quartersIn } from "../quarters.js";
import { type Learnt, type Lesson, learn, wallsThrough } from "./learn.js";
import {
  type Conditions,
  firstModel,
  indoors,
  type ThermalModel,
  type Warmth,
  withLateWeather,
} from "./model.js";
import { plainSlots, spanAt, weatherBehind } from "./plain-slots.js";
import { storedC } from "./tank-store.js";
import { Twin } from "./twin.js";
import type { ZoneInput } from "./zone-plan.js";

const LEARNT_FROM_MS = 21 * DAY_MS;
const RELEARN_MS = 6 * HOUR_MS;
/** What is older than this has left no warmth in walls or water. */
const REMEMBERED_MS = 3 * DAY_MS;
/** With less history than this, a zone warms up in time but does not drift. */
const LEARNING_DAYS = 3;
/** A tank's sensor sees only one layer of its water, which a bath moves by a great deal. */
const KINDS = {
  room: { poorErrorC: 1, jumpC: 1.5 },
  water_heater: { poorErrorC: 10, jumpC: 10 },
} as const;
/** Past this many changes of setpoint in a day, each further one must earn much more. */
const CHANGES_A_DAY = 13;

/** What a zone brings to one plan: its input, or else the reason why its plain week runs. */
export interface Prepared {
  id: string;
  spans: TargetSpan[];
  fit?: ZoneFit;
  input?: ZoneInput;
  whyPlain?: string;
}

/** One room or tank: what it has learnt, and what it puts into each plan. */
export class ZonePlanner {
  private learnt?: Learnt & { atMs: number; cools: boolean };
  /** The input of the first plan in the latest quarter-hour, and the temperature that the very last one saw. */
  private opening?: ZoneInput;
  private seenC?: number;
  private readonly twin = new Twin();

  constructor(
    readonly id: string,
    readonly settings: ZoneSettings,
    private readonly context: PlannerContext,
    private readonly draws: Draws,
  ) {}

  get action(): string {
    return setActionOf(this.settings.kind);
  }

  hasJumped(temperature: unknown): boolean {
    return Math.abs(Number(temperature) - Number(this.seenC)) > KINDS[this.settings.kind].jumpC;
  }

  /** `weather` has a slot for each of `starts`. With a `hindrance`, it only learns. */
  prepare(starts: readonly number[], weather: Conditions[] | undefined, hindrance?: string): Prepared {
    const { id, settings, context } = this;
    const [startMs = 0] = starts;
    const spans = context.plainTargets(id, Number(starts.at(-1)) + QUARTER_MS);
    const mode = spans.find((span) => span.mode !== "off" && span.setpoint !== undefined)?.mode;
    const { temperature, setpoint } = context.home.device(id)?.state ?? {};
    this.seenC = typeof temperature === "number" ? temperature : undefined;
    const learnt = this.learn(startMs, mode === "cool");
    const fit = this.fitOf(learnt);
    const plain = (whyPlain: string): Prepared => ({ id, spans, fit, whyPlain });
    if (!mode) return plain("It is off, or has no week.");
    if (!weather) return plain("There is no weather forecast.");
    if (hindrance) return plain(hindrance);
    if (this.seenC === undefined) return plain("Its temperature is unknown.");
    if (fit.quality === "poor") return plain("Its model does not fit its history well enough.");
    const allowed = this.allowed();
    if (!allowed) return plain(`The policy does not let the planner ask for ${this.action} by itself.`);

    const { model } = learnt;
    const warmth = this.warmthAt(startMs, model, this.seenC);
    // A backup heater goes by the sensor, which in a tank reads more than the water holds.
    const maxLead = mode === "cool" ? Infinity : settings.max_lead + this.seenC - warmth.air;
    const input: ZoneInput = {
      ...{ id, model, allowed, maxLead },
      warmth,
      slots: plainSlots(spans, settings.kind === "room" ? weather : starts.map(indoors), settings, mode),
      drift: fit.quality === "good" && context.hasTariff ? settings.drift : {},
      step: this.step(),
      pace: paceOf([...this.policies("planner"), ...this.policies("controller")], startMs),
      present: this.presentSetpoint(startMs) ?? (typeof setpoint === "number" ? setpoint : undefined),
      wear: this.wear(startMs),
    };
    if (this.opening?.slots[0]?.startMs !== startMs) this.opening = input;
    return { id, spans, fit, input };
  }

  /** Whether the target that a plan was made against still stands. */
  stands({ spans }: Prepared): boolean {
    const nowMs = this.context.clock.now();
    const [planned, present] = [spanAt(spans, nowMs), this.context.plainTargets(this.id, nowMs + 1)[0]];
    return (["mode", "setpoint", "reason"] as const).every((key) => planned?.[key] === present?.[key]);
  }

  /** How much more the twin drew in a quarter-hour that has just ended. Ask once for each, in order. */
  shiftedKw(startMs: number): number {
    const { model, warmth, slots: [slot] = [] } = this.opening ?? {};
    const draw = this.draws.at(this.id, startMs);
    if (model?.fullKw && warmth && slot?.startMs === startMs && draw)
      return this.twin.follow(model, warmth, slot, draw);
    this.twin.level();
    return 0;
  }

  /** At the start of a quarter-hour the week may just have changed it, and staying as it was is no change. */
  private presentSetpoint(startMs: number): number | undefined {
    const isFirst = this.opening?.slots[0]?.startMs !== startMs;
    return isFirst ? this.draws.at(this.id, startMs - QUARTER_MS)?.setpoint : undefined;
  }

  private warmthAt(untilMs: number, model: ThermalModel, readingC: number): Warmth {
    const past = quartersIn({ fromMs: untilMs - REMEMBERED_MS, untilMs }).flatMap((startMs) => {
      const draw = this.draws.at(this.id, startMs);
      return draw?.endC === undefined ? [] : { ...draw, startMs };
    });
    if (this.settings.kind !== "room") return { air: storedC(model, past, readingC), walls: readingC };
    const walls = wallsThrough(
      past.map(({ endC }) => Number(endC)),
      model.wallsFollow,
    ).at(-1);
    return { air: readingC, walls: past.length > 0 ? Number(walls) : readingC };
  }

  private lessons(untilMs: number, cools: boolean): Lesson[] {
    const { id, draws } = this;
    const stretch = { fromMs: untilMs - LEARNT_FROM_MS, untilMs };
    const quarters =
      this.settings.kind === "room"
        ? withLateWeather(weatherBehind(this.context.weather, stretch))
        : quartersIn(stretch).map(indoors);
    return quarters.flatMap((conditions) => {
      const before = draws.at(id, conditions.startMs - QUARTER_MS)?.endC;
      const draw = draws.at(id, conditions.startMs) ?? {};
      const { endC: after, share = 0, kw, setpoint } = draw;
      const isOtherMode = setpoint !== undefined && Boolean(draw.cools) !== cools;
      if (before === undefined || after === undefined || draw.aired || isOtherMode) return [];
      return Object.assign(conditions, { before, after, share, kw, setpoint });
    });
  }

  private learn(nowMs: number, cools: boolean): Learnt {
    const { learnt, settings } = this;
    if (learnt?.cools === cools && Math.abs(nowMs - learnt.atMs) < RELEARN_MS) return learnt;
    const ratedW = own(this.context.settings.rated_w, this.id);
    const first = { ...firstModel(settings.kind, cools), fullKw: ratedW && ratedW / 1000 };
    this.learnt = {
      ...learn(this.lessons(nowMs, cools), { first, maxLead: settings.max_lead }),
      atMs: nowMs,
      cools,
    };
    return this.learnt;
  }

  private fitOf({ days, errorC }: Learnt): ZoneFit {
    const isPoor = days >= 1 && !(Number(errorC) <= KINDS[this.settings.kind].poorErrorC);
    return {
      quality: isPoor ? "poor" : days < LEARNING_DAYS ? "learning" : "good",
      days: roundToStep(days, 0.1),
      error_c: errorC && roundToStep(errorC, 0.01),
    };
  }

  /** The policies of its members for a source. The planner also answers to the zone's own. */
  private policies(kind: "planner" | "controller"): (Policy | undefined)[] {
    const { view, home } = this.context;
    const ids = [...(kind === "planner" ? [this.id] : []), ...membersOf(this.settings)];
    return ids
      .flatMap((id) => home.device(id) ?? [])
      .map(({ id, kind: of }) => view.policy(setActionOf(of), kind, id));
  }

  private allowed(): ZoneInput["allowed"] | undefined {
    const policies = this.policies("planner");
    if (policies.some((policy) => !policy || policy.tier === 3)) return undefined;
    const bounds = policies.map((policy) => own(policy?.params ?? {}, "setpoint"));
    return {
      low: Math.max(...bounds.map((bound) => bound?.min ?? -Infinity)),
      high: Math.min(...bounds.map((bound) => bound?.max ?? Infinity)),
    };
  }

  /** A tank's thermostat lets it fall by many degrees, so a small step would start nothing. */
  private step(): number | undefined {
    if (this.settings.kind !== "room") return undefined;
    const steps = this.settings.thermostats.map(
      (id) => this.context.home.device(id)?.properties.setpoint?.step,
    );
    return Math.max(0.5, ...steps.map((step) => step ?? 0));
  }

  private wear(untilMs: number): number {
    const day = quartersIn({ fromMs: untilMs - DAY_MS, untilMs });
    const setpoints = day.flatMap((startMs) => this.draws.at(this.id, startMs)?.setpoint ?? []);
    return wearOf(setpoints, CHANGES_A_DAY, this.policies("planner"));
  }
}
