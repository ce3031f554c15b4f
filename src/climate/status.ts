import { type ClimateStatus, needsHeatSource, type RoomStatus } from "../model/climate.js";
import { isoTime } from "../model/clock.js";
import type { ClimateContext } from "./context.js";
import { nextChange } from "./forecast.js";
import type { House } from "./house.js";
import type { Members } from "./members.js";
import {
  isLasting,
  isRunning,
  type Moment,
  type Plans,
  planOf,
  withoutPlanner,
  withRenewals,
} from "./plans.js";
import { keyOf, type Target } from "./target.js";
import type { Zone } from "./zone.js";

/** Says how one room is. Its next change is slow to work out, and is kept until something changes. */
export class RoomReporter {
  private known?: { plans: Plans; key: string; next: RoomStatus["next"] };

  constructor(
    private readonly room: Zone,
    private readonly context: ClimateContext,
    private readonly members: Members,
  ) {}

  status(plans: Plans, target: Target, now: Moment): RoomStatus {
    const { room } = this;
    const { id, name, temperature, heating } = room;
    const { kind, thermostats, heaters, sensor, windows } = room.settings;
    const { problems, hygiene } = room.particulars();
    const { mode, setpoint, reason, setBy } = target;
    const override =
      setBy.setpoint ?? (["week", "holiday", "away"].includes(reason) ? undefined : setBy.mode);
    const isUnread =
      sensor !== undefined && room.sensor === undefined && this.members.connectingForMs() === 0;
    const without = heaters.length > 0 ? "the heaters stay off" : "the valves' own readings count";
    return {
      hygiene,
      calls_heat_source: needsHeatSource(room.settings),
      ...{
        id,
        kind,
        name,
        mode,
        setpoint,
        temperature,
        heating,
        reason,
        thermostats,
        heaters,
        sensor,
        windows,
      },
      by: override?.source,
      action_id: override?.actionId,
      next: this.next(plans, target, now),
      overridden: planOf(plans, id).overrides.some((one) => !isLasting(one) && one.rank !== "plan"),
      week: room.scheduleIn(plans).week,
      problems: [
        ...this.obstacles(),
        ...problems,
        ...(isUnread ? [`${this.context.words.device(sensor)} gives no temperature, so ${without}.`] : []),
      ],
    };
  }

  /** A sentence for each member that cannot be made to follow. */
  obstacles(): string[] {
    const { home, words } = this.context;
    return [...this.room.valves, ...this.room.heaters].flatMap(({ id }) => {
      if (!home.device(id)?.available)
        return this.members.connectingForMs() > 0 ? [] : [`${words.device(id)} cannot be reached.`];
      const obstacle = this.members.obstacle(id);
      return obstacle ? [`${words.device(id)} does not follow the room. ${obstacle}`] : [];
    });
  }

  private next(plans: Plans, target: Target, now: Moment): RoomStatus["next"] {
    // The difference between the clocks changes when the wall clock steps.
    const key = `${keyOf(target)} ${Math.round((now.wallMs - now.steadyMs) / 10_000)}`;
    const { known } = this;
    if (known?.plans === plans && known.key === key && !(Date.parse(known.next?.at ?? "") <= now.wallMs))
      return known.next;
    const plain = withRenewals(withoutPlanner(plans), this.room.id);
    const change = nextChange(plain, this.room.situation(plans, now), now);
    const next = change && {
      at: isoTime(Math.round(change.atMs)),
      mode: change.target.mode,
      setpoint: change.target.setpoint,
    };
    this.known = { plans, key, next };
    return next;
  }
}

export function houseStatus(
  house: House,
  { holiday: { booked }, presence }: Plans,
  now: Moment,
  setback: number,
): Pick<ClimateStatus, "holiday" | "presence"> {
  return {
    holiday: booked && {
      from: isoTime(booked.fromMs),
      until: isoTime(booked.untilMs),
      setpoint: booked.setpoint,
      by: booked.by,
      running: isRunning(booked, now),
    },
    presence: { home: !presence.away, by: presence.said?.by, devices: house.presence.devices(), setback },
  };
}
