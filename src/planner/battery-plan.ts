import { effectOf, keepsItsWord } from "../model/battery-flow.js";
import type { Bound } from "../model/bound.js";
import type { Device } from "../model/device.js";
import { DAY_MS, HOUR_MS } from "../model/duration.js";
import { type BatteryMode, batteryMode } from "../model/energy.js";
import { own } from "../model/json.js";
import type { State } from "../model/kinds.js";
import type { Policy } from "../model/policy.js";
import { PLANNER } from "../model/source.js";
import type { PlannerContext } from "./context.js";
import { type BatteryGoal, describeGoal, LAST_WAIT_MS, type Outlook, sourceOfGoal } from "./goals/goal.js";
import type { Ledger } from "./ledger.js";
import { clamp } from "./numbers.js";
import type { Battery, BatteryCommand } from "./optimiser/battery.js";
import type { BatteryInput, BatteryPlan } from "./optimiser/plan.js";
import { type Allowance, MODE_CHANGES_A_DAY } from "./optimiser/strategy.js";
import { paceOf, wearOf } from "./pace.js";
import { joined, QUARTER_MS, quartersIn } from "./quarters.js";
import { type BatterySettings, USUAL_RESERVE_PERCENT } from "./settings.js";
import type { Market } from "./sources/market.js";
import type { Step } from "./step.js";
import { explain, priceWords, type TimedSlot } from "./why.js";
import type { Words } from "./words.js";

const ACTION = "battery.set";
/** A goal this close, in % of the capacity, is met. */
const CLOSE_ENOUGH_PERCENT = 2;

export interface BatteryOutcome {
  slots: TimedSlot[];
  steps: Step[];
  outlook?: Omit<Outlook, "steps">;
}

/** Why there can be no plan. Its message is a sentence for people. */
export class NoPlan extends Error {}

/** Turns the home as it is into the optimiser's input, and the optimiser's plan into steps. */
export class BatteryPlanner {
  constructor(
    private readonly settings: BatterySettings,
    private readonly context: PlannerContext,
    private readonly parts: { market: Market; ledger: Ledger; words: Words },
  ) {}

  outcome(plan: BatteryPlan, startMs: number, goal: BatteryGoal | undefined): BatteryOutcome {
    const battery = this.model();
    const slots = plan.slots.map((slot, index) => ({
      ...slot,
      fromMs: startMs + index * QUARTER_MS,
      priced: this.parts.market.priceAt(startMs + index * QUARTER_MS) !== undefined,
    }));
    if (slots.some(({ storedKwh, flowKw }) => !Number.isFinite(storedKwh + flowKw)))
      throw new Error("The plan is not finite.");
    this.parts.ledger.expect(
      startMs + QUARTER_MS,
      (100 * (slots[1]?.storedKwh ?? 0)) / this.settings.capacity_kwh,
    );

    // Nothing is promised, or done, on a guessed price.
    const forced = slots.flatMap((slot, index) => {
      if (!slot.priced || slot.command.mode === "auto") return [];
      const without = plan.target?.commandsWithout[index] ?? slot.command;
      const forGoal = goal && slot.fromMs < goal.byMs && !isSame(without, slot.command);
      return [
        { slot, fromMs: slot.fromMs, untilMs: slot.fromMs + QUARTER_MS, goal: forGoal ? goal : undefined },
      ];
    });
    // People see a stretch in one mode as one change, so its steps share the reason for all of it.
    const changes = joined(
      forced,
      (one, other) => one.slot.command.mode === other.slot.command.mode && one.goal === other.goal,
    );
    const steps = changes.flatMap(({ goal: served, ...change }) => {
      const pieces = forced.filter(({ fromMs }) => change.fromMs <= fromMs && fromMs < change.untilMs);
      const run = pieces.map(({ slot }) => slot);
      const why = served ? this.explainGoal(run, served) : explain(run, slots, battery, this.parts.words);
      return joined(pieces, (one, other) => isSame(one.slot.command, other.slot.command)).map(
        ({ slot, fromMs, untilMs }) => ({
          device: this.settings.device,
          action: ACTION,
          params: this.paramsOf(slot.command),
          fromMs,
          untilMs,
          why,
          goal: served?.device,
          source: served ? sourceOfGoal(served) : PLANNER,
        }),
      );
    });
    return { slots, steps, outlook: goal && this.outlookOf(goal, slots, plan.target?.extraCost) };
  }

  /** Throws `NoPlan` if something is missing. */
  input(ahead: readonly number[], goal: BatteryGoal | undefined): BatteryInput {
    const [startMs = 0] = ahead;
    const { settings, home, words } = this.context;
    const { market, ledger } = this.parts;
    const device = home.device(this.settings.device);
    if (!device?.available) throw new NoPlan(`${words.device(this.settings.device)} is unavailable.`);
    if (device.untried)
      throw new NoPlan(
        `${words.device(device.id)} has not passed its trial. An owner starts that with “hearthgate doctor --try ${device.id}”.`,
      );
    if (typeof device.state.soc !== "number")
      throw new NoPlan(`${words.device(device.id)} has not said how full it is.`);
    const silent = [settings.load ?? settings.grid, settings.pv].find(
      (meter) => meter && !home.device(meter.device)?.available,
    );
    if (silent) throw new NoPlan(`The meter “${words.device(silent.device)}” is unavailable.`);
    // Only the main meter: many inverters have no value for the sun at night.
    const main = settings.load ?? settings.grid;
    if (main && typeof home.device(main.device)?.state[main.property] !== "number")
      throw new NoPlan(
        `The meter “${words.device(main.device)}” has no value for its ${words.property(main.device, main.property)}.`,
      );
    if (!market.priceAt(startMs)) throw new NoPlan("The present price is unknown.");

    const battery = this.model();
    const policies = this.policies(goal);
    const day = quartersIn({ fromMs: startMs - DAY_MS, untilMs: startMs });
    const modes = day.flatMap((timeMs) => ledger.at(timeMs)?.mode ?? []);
    const storedKwh = (clamp(device.state.soc, 0, 100) / 100) * battery.capacityKwh;
    return {
      // The optimiser's levels begin at the floor, so it could not see the way to a goal from below a high reserve.
      battery: goal ? { ...battery, floorKwh: Math.min(battery.floorKwh, storedKwh) } : battery,
      storedKwh,
      previous: commandOf(device.state),
      allowed: this.allowance(device, battery, goal),
      pace: paceOf(policies, startMs),
      wear: wearOf(modes, MODE_CHANGES_A_DAY, policies),
      target: goal && this.targetOf(goal, battery, ahead),
    };
  }

  model(): Battery {
    const { settings, context } = this;
    return {
      capacityKwh: settings.capacity_kwh,
      floorKwh: (this.reservePercent() / 100) * settings.capacity_kwh,
      maxChargeKw: settings.max_charge_w / 1000,
      maxDischargeKw: (settings.max_discharge_w ?? settings.max_charge_w) / 1000,
      efficiency: settings.efficiency,
      wearPerKwh: settings.wear_per_kwh,
      chargesInHold: settings.charges_in_hold ?? effectOf("hold", context.modeEffects).charges === "from_sun",
    };
  }

  /** A reserve that can only be read may be one of several that the inverter keeps, so it only ever raises the floor. */
  private reservePercent(): number {
    const device = this.context.home.device(this.settings.device);
    const reported = device?.state.reserve;
    const isWhole = reported !== undefined && device?.properties.reserve?.writable;
    return Math.max(Number(reported ?? 0), this.settings.reserve ?? (isWhole ? 0 : USUAL_RESERVE_PERCENT));
  }

  /** None while the goal can still wait for its prices, so that nothing is bought for it on a guess. */
  private targetOf(
    { byMs, soc }: BatteryGoal,
    battery: Battery,
    ahead: readonly number[],
  ): BatteryInput["target"] {
    const slot = Math.max(1, ahead.filter((startMs) => startMs + QUARTER_MS <= byMs).length);
    const priced = ahead.slice(0, slot).every((startMs) => this.parts.market.priceAt(startMs));
    const spareMs = slot * QUARTER_MS - (battery.capacityKwh / battery.maxChargeKw) * HOUR_MS;
    if (slot === ahead.length || (!priced && spareMs > LAST_WAIT_MS)) return undefined;
    return { slot, kwh: (soc / 100) * battery.capacityKwh };
  }

  /** What both the device and the policy take, so that no plan rests on a command that would be denied. */
  private allowance(device: Device, battery: Battery, goal: BatteryGoal | undefined): Allowance {
    const policies = this.policies(goal);
    const bounds = (name: string): (Bound | undefined)[] => policies.map(({ params }) => own(params, name));
    const takes = (mode: BatteryMode): boolean =>
      Boolean(device.properties.mode?.values?.includes(mode)) &&
      keepsItsWord(mode, this.context.modeEffects) &&
      bounds("mode").every((bound) => bound && (bound.enum?.includes(mode) ?? true));
    const limits = [device.properties.power_w, ...bounds("power_w")];
    const mostKw = Math.min(...limits.map((limit) => limit?.max ?? Infinity)) / 1000;
    const leastKw = Math.max(...limits.map((limit) => limit?.min ?? 0)) / 1000;
    return {
      chargeKw: takes("charge") ? Math.min(battery.maxChargeKw, mostKw) : 0,
      dischargeKw: takes("discharge") ? Math.min(battery.maxDischargeKw, mostKw) : 0,
      leastKw: this.setsPower() ? leastKw : Math.min(battery.maxChargeKw, battery.maxDischargeKw),
      hold: takes("hold"),
    };
  }

  private policies(goal?: BatteryGoal): Policy[] {
    const kinds =
      goal && sourceOfGoal(goal) !== PLANNER ? (["planner", "agent"] as const) : (["planner"] as const);
    return kinds.flatMap((kind) => this.context.view.policy(ACTION, kind, this.settings.device) ?? []);
  }

  /** Some batteries take only a mode, and then run at full power. */
  private setsPower(): boolean {
    const offered = this.context.home.device(this.settings.device)?.properties.power_w?.writable === true;
    return offered && this.policies().every(({ params }) => Object.hasOwn(params, "power_w"));
  }

  private paramsOf({ mode, powerKw }: BatteryCommand): State {
    return powerKw > 0 && this.setsPower() ? { mode, power_w: Math.round(powerKw * 1000) } : { mode };
  }

  private explainGoal(run: readonly TimedSlot[], goal: BatteryGoal): string {
    const { words } = this.parts;
    const verb = run[0]?.command.mode === "charge" ? "Charges" : "Spares the battery";
    return `${verb} while power costs ${priceWords(run, "import", words)}, to have ${describeGoal(goal, words)}.`;
  }

  private outlookOf(
    goal: BatteryGoal,
    slots: readonly TimedSlot[],
    extraCost?: number,
  ): BatteryOutcome["outlook"] {
    const due = slots.find(({ fromMs }, index) => index > 0 && fromMs + QUARTER_MS > goal.byMs);
    if (!due || slots.some(({ fromMs, priced }) => fromMs < due.fromMs && !priced))
      return { status: "waiting_for_prices" };
    const met = (100 * due.storedKwh) / this.settings.capacity_kwh >= goal.soc - CLOSE_ENOUGH_PERCENT;
    return { status: met ? "planned" : "out_of_reach", extraCost };
  }
}

function commandOf(state: State): BatteryCommand {
  const mode = batteryMode.catch("auto").parse(state.mode);
  return { mode, powerKw: mode === "charge" || mode === "discharge" ? Number(state.power_w ?? 0) / 1000 : 0 };
}

function isSame(one: BatteryCommand, other: BatteryCommand): boolean {
  return one.mode === other.mode && one.powerKw === other.powerKw;
}
