import type { TargetSpan } from "../../model/climate.js";
import type { KeyValueStore } from "../../model/key-value-store.js";
import { cools } from "../../model/kinds/thermostat.js";
import type { PlannerContext } from "../context.js";
import type { PriceAt } from "../cost.js";
import { isPlanned } from "../driver.js";
import { paceOf } from "../pace.js";
import { quarterOf } from "../quarters.js";
import type { Words } from "../words.js";
import type { Outlook, PlugGoal, RoomGoal, StoredGoal } from "./goal.js";
import type { Headroom } from "./headroom.js";
import { type GoalFacts, planPlug } from "./plug.js";
import { KEPT_WARM_MS, learnRates, planOverWeek, planRoom, type Rates } from "./room.js";

/** The goals that stand, one for each device at most. */
export class Goals {
  private readonly keyValues: KeyValueStore<StoredGoal>;
  /** Learnt once for each goal. Two weeks of history are too much to read for every plan. */
  private readonly rates = new WeakMap<RoomGoal, Rates>();
  private readonly active: Map<string, StoredGoal>;

  constructor(
    private readonly context: PlannerContext,
    private readonly priceAt: PriceAt,
    private readonly words: Words,
  ) {
    this.keyValues = context.keyValues("goals");
    this.active = new Map(this.keyValues.entries());
  }

  get(device: string): StoredGoal | undefined {
    return this.active.get(device);
  }

  /** Soonest first. One is dropped when its time is up, its device leaves the config, or its token is revoked. */
  all(): StoredGoal[] {
    const { clock, home, tokens } = this.context;
    for (const goal of this.active.values()) {
      const endMs = goal.byMs + (goal.kind === "room" ? KEPT_WARM_MS : 0);
      const backed = goal.tokenId === undefined || tokens.holderOf(goal.tokenId);
      if (endMs > clock.now() && home.device(goal.device) && backed) continue;
      this.active.delete(goal.device);
      this.keyValues.putLater(goal.device, undefined);
    }
    return [...this.active.values()].sort((one, other) => one.byMs - other.byMs);
  }

  /** With no goal, it removes the device's. */
  set(device: string, goal: StoredGoal | undefined): void {
    if (goal) {
      this.keyValues.put(device, goal);
      this.active.set(device, goal);
    } else {
      this.keyValues.delete(device);
      this.active.delete(device);
    }
  }

  plan(goal: PlugGoal | RoomGoal, nowMs: number, headroom: Headroom): Outlook {
    const { history, settings, view } = this.context;
    const facts = {
      nowMs,
      history,
      priceAt: this.priceAt,
      ratedW: settings.rated_w[goal.device],
      words: this.words,
      headroom,
      pace: paceOf([view.policy("plug.set", "planner", goal.device)], quarterOf(nowMs)),
    };
    return goal.kind === "plug" ? planPlug(goal, facts) : this.planRoom(goal, facts);
  }

  private planRoom(goal: RoomGoal, facts: GoalFacts): Outlook {
    const { home, view } = this.context;
    const device = home.device(goal.device);
    const { temperature, setpoint, mode } = device?.state ?? {};
    if (!device || typeof setpoint !== "number" || mode === "off" || cools(device))
      return { status: "out_of_reach", steps: [] };
    const rates = this.rates.get(goal) ?? learnRates(facts.history, goal.device, facts.nowMs);
    this.rates.set(goal, rates);
    const lease = view.leases(goal.device).find((held) => isPlanned(held) && !held.owed);
    const room = {
      // A valve with no thermometer is taken to hold its setpoint.
      temperature: Number(temperature ?? lease?.returns_to ?? setpoint),
      setpoint: Number(lease?.returns_to ?? setpoint),
      started: lease?.value === goal.temperature,
      rates,
    };
    if (!device.has_week) return planRoom(goal, room, facts);
    const targets = (untilMs: number): TargetSpan[] => this.context.plainTargets(goal.device, untilMs);
    return planOverWeek(goal, room, facts, targets);
  }
}
