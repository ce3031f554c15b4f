import { zonesOf } from "../model/climate.js";
import { canonicalJson } from "../model/json.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import type { ClimateContext } from "./context.js";
import type { Members } from "./members.js";
import { leasesOf } from "./overrides.js";
import { PastPlans } from "./past-plans.js";
import { advance, type Moment, NO_PLANS, type Plans, planOf } from "./plans.js";
import { Presence } from "./presence.js";
import { Room } from "./room.js";
import { Tank } from "./tank.js";
import type { Zone } from "./zone.js";

export const PLANS = "plans";

/** The rooms, who is home, and the plans in force. */
export class House {
  /** The rooms, and then the tanks. */
  readonly rooms: ReadonlyMap<string, Zone>;
  readonly presence: Presence;
  private readonly store: KeyValueStore<Plans>;
  private readonly past: PastPlans;
  private stored: Plans;

  constructor(
    private readonly context: ClimateContext,
    members: Members,
    private readonly onChange: () => void,
  ) {
    const { rooms, hot_water } = context.settings;
    const zones = [
      ...Object.entries(zonesOf({ rooms })).map(([id, settings]) => new Room(id, settings, context, members)),
      ...Object.entries(hot_water).map(([id, settings]) => new Tank(id, settings, context, members)),
    ];
    this.rooms = new Map(zones.map((zone) => [zone.id, zone]));
    this.presence = new Presence(context);
    this.store = context.keyValues("climate.plans");
    this.past = new PastPlans(context.keyValues("climate.past_plans"));
    this.stored = this.store.get(PLANS) ?? NO_PLANS;
  }

  /** The plans as they are at this moment. */
  plans(now: Moment): Plans {
    return this.advance(this.stored, now);
  }

  advance(plans: Plans, now: Moment): Plans {
    return advance(plans, now, this.presence.awayInMs(now.steadyMs) === 0);
  }

  /** Takes in who is home. An arrival ends what was said with `presence.set`. */
  sense(now: Moment): void {
    if (!this.presence.observe(now.steadyMs)) return;
    const plans = this.plans(now);
    if (plans.presence.said) this.commit({ ...plans, presence: { stamp: "arrival", away: false } });
  }

  /** Puts plans in force. They reach the disk with the result of the request that made them. */
  commit(plans: Plans): void {
    const before = this.stored;
    if (plans === before) return;
    this.stored = plans;
    this.store.putLater(PLANS, plans);
    this.past.note(before, plans, this.context.clock.now());
    this.onChange();
    const { events, view } = this.context;
    for (const device of this.rooms.keys()) {
      const [was, is] = [before, plans].map((one) => canonicalJson(leasesOf(device, planOf(one, device))));
      // Told once the request is over, since a rule that hears of it may ask again at once.
      if (was !== is)
        queueMicrotask(() =>
          events.emit("claims.changed", { device, holds: view.holds(device), leases: view.leases(device) }),
        );
    }
  }
}
