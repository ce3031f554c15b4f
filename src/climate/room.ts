import type { RoomStatus, ZoneSettings } from "../model/climate.js";
import { MINUTE_MS } from "../model/duration.js";
import { degrees } from "../model/kinds/thermostat.js";
import { type ClimateContext, readBoolean } from "./context.js";
import type { Members } from "./members.js";
import type { Moment, Plans } from "./plans.js";
import { FROST, type Situation, type Target, targetOf } from "./target.js";
import { Valve } from "./valve.js";
import { Zone } from "./zone.js";

/** A sensor on a battery may take this long to report after a start. The valves keep their shift meanwhile. */
const SENSOR_GRACE_MS = 10 * MINUTE_MS;

/** A room, with its windows, its guard against frost, and the correction of its valves. */
export class Room extends Zone {
  readonly valves: readonly Valve[];
  private awaitsSensorUntilMs: number;
  private isCooling = false;

  constructor(id: string, settings: ZoneSettings, context: ClimateContext, members: Members) {
    super(id, settings, degrees, context, members);
    this.valves = settings.thermostats.map((valve) => new Valve(valve, context, members));
    this.awaitsSensorUntilMs = settings.sensor ? context.steady.now() + SENSOR_GRACE_MS : -Infinity;
  }

  situation(plans: Plans, now: Moment): Situation {
    return {
      room: this.id,
      schedule: this.scheduleIn(plans),
      setback: this.context.settings.climate.setback,
      frost: this.memory.value.frost === true,
      windowOpen: this.changesInMs(now) === 0,
      byHand: this.byHand,
    };
  }

  /** How long it is until an open window counts: zero once it does, and `Infinity` while all are closed. */
  changesInMs({ steadyMs }: Moment): number {
    return Math.max(0, (this.memory.value.openSinceMs ?? Infinity) + this.settings.window_delay - steadyMs);
  }

  /** A window that cannot be reached counts as closed, so that the room stays warm. */
  sense(_plans: Plans, { steadyMs }: Moment): void {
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

  follow(plans: Plans, target: Target, now: Moment): void {
    const { sensor, temperature } = this;
    const orders = this.ordersFor(plans, target);
    const lasting =
      target.reason === "window"
        ? targetOf(plans, { ...this.situation(plans, now), windowOpen: false }, now)
        : target;
    this.isCooling = target.mode === "cool";
    const awaitsSensor = now.steadyMs < this.awaitsSensorUntilMs;
    for (const valve of this.valves) {
      // A valve that was fed its own reading would never see the room change.
      const isSensor = valve.id === this.settings.sensor;
      valve.follow({ ...orders, sensor: isSensor ? undefined : sensor, awaitsSensor, lasting });
    }
    this.callsForHeat = this.valves.map((valve) => valve.wantsHeat(target, temperature)).includes(true);
    const setpoint = target.mode === "heat" && target.reason !== "window" ? target.setpoint : undefined;
    this.followHeaters({ ...orders, setpoint });
  }

  particulars(): Pick<RoomStatus, "problems"> {
    if (this.members.connectingForMs() > 0) return { problems: [] };
    const { home, words } = this.context;
    const problems = this.settings.windows
      .filter((id) => readBoolean(home, id, "open") === undefined)
      .map((id) => `${words.device(id)} does not say whether it is open, so it counts as closed.`);
    if (this.isCooling && !this.valves.some(({ mayCool }) => mayCool))
      problems.push(`${this.name} is set to cool, which nothing in it can. It is not heated either.`);
    return { problems };
  }
}
