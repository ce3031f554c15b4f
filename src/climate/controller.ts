import {
  type ClimateStatus,
  membersOf,
  needsHeatSource,
  ROOMS_UPDATED,
  type RoomExplanation,
  type RoomStatus,
  type TargetSpan,
  zonesOf,
} from "../model/climate.js";
import { type Cancel, every } from "../model/clock.js";
import type { DeviceChange } from "../model/device.js";
import { HOUR_MS, MINUTE_MS } from "../model/duration.js";
import type { RoomKeeper } from "../model/handler.js";
import { own } from "../model/json.js";
import { Timer } from "../model/timer.js";
import type { PeopleWords } from "../model/words/people.js";
import { Actions } from "./actions.js";
import { RoomAlarms } from "./alarms.js";
import { Foresight } from "./consequences.js";
import { type ClimateContext, momentOf } from "./context.js";
import type { Corrector } from "./corrector.js";
import { Dials } from "./dials.js";
import { explainRoom } from "./explain.js";
import { nextEdge, targetSpans } from "./forecast.js";
import { type Demand, HeatSource } from "./heat-source.js";
import { House } from "./house.js";
import { Members } from "./members.js";
import { leasesOf } from "./overrides.js";
import { type Moment, type Plans, planOf, withoutPlanner, withPlan, withRenewals } from "./plans.js";
import { houseStatus, RoomReporter } from "./status.js";
import type { Target } from "./target.js";
import type { Zone } from "./zone.js";

/** Corrections, alarms and steps of the wall clock raise no event, so the rooms are looked at this often anyway. */
const LOOK_EVERY_MS = MINUTE_MS;

interface Watched {
  room: Zone;
  reporter: RoomReporter;
  alarms: RoomAlarms;
  /** The state that the room's device was last given. */
  reported?: string;
}

/** Looks at the rooms whenever something changes, and asks the door for what their members need. */
export class Controller {
  readonly actions: Actions;
  readonly keeper: RoomKeeper;
  private readonly members: Members;
  private readonly house: House;
  private readonly dials: Dials;
  private readonly heatSource?: HeatSource;
  private readonly rooms: readonly Watched[];
  /** The devices whose changes matter. */
  private readonly heard: ReadonlySet<string>;
  private readonly timer: Timer;
  private readonly cancels: Cancel[];
  private running = false;
  private isLookDue = false;
  private published = "";

  constructor(private readonly context: ClimateContext) {
    const { events, clock, settings } = context;
    const lookSoon = (): void => this.lookSoon();
    const ifHeard = (device: string | undefined): void => void (this.heard.has(device ?? "") && lookSoon());
    // These listen before the reconciler does, so that it never asks again for what is no longer wanted.
    this.cancels = [
      events.on("device.changed", (change) => this.deviceChanged(change)),
      events.on("action.concluded", (activity) => {
        this.dials.actionConcluded(activity);
        ifHeard(activity.request.device);
      }),
      events.on("claims.changed", ({ device }) => {
        if (this.running && device === this.heatSource?.id) this.heatSource.follow();
        ifHeard(device);
      }),
      events.on("kill.changed", () => this.look()),
      events.on("policy.changed", lookSoon),
      events.on("clock.changed", lookSoon),
    ];
    this.members = new Members(context, lookSoon);
    this.house = new House(context, this.members, lookSoon);
    this.actions = new Actions(context, this.house, () => this.look());
    this.dials = new Dials(context, this.house, lookSoon);
    const { heat_source } = settings.climate;
    this.heatSource = heat_source && new HeatSource(heat_source, context, this.members);
    this.rooms = [...this.house.rooms.values()].map((room) => ({
      room,
      reporter: new RoomReporter(room, context, this.members),
      alarms: new RoomAlarms(room, context),
    }));
    this.heard = new Set([
      ...this.rooms.flatMap(({ room }) => room.devices),
      ...this.house.presence.sources.map(({ device }) => device),
      ...(heat_source ? [heat_source.device] : []),
    ]);
    this.timer = new Timer(clock, () => this.look());
    this.keeper = this.newKeeper();
  }

  start(): void {
    this.running = true;
    this.cancels.push(every(this.context.clock, HOUR_MS, () => this.actions.prune()));
    this.look();
    this.members.start();
  }

  /** The valves keep their setpoints. Heaters go off, and the heat source comes to rest. */
  async stop(): Promise<void> {
    this.halt();
    for (const { room } of this.rooms) for (const heater of room.heaters) heater.leave();
    this.heatSource?.stop();
    await Promise.all(this.correctors().map((corrector) => corrector.stop()));
  }

  /** For a reload: only the members that the next config no longer has are stopped. */
  async handOver(
    settings: ClimateContext["settings"],
    idAfter: (id: string) => string | undefined,
  ): Promise<void> {
    this.halt();
    const staying = new Set<string | undefined>(Object.values(zonesOf(settings)).flatMap(membersOf));
    const members = this.rooms.flatMap(({ room }) => [...room.valves, ...room.heaters]);
    await Promise.all(members.filter(({ id }) => !staying.has(idAfter(id))).map((member) => member.leave()));
    const [{ heatSource }, next] = [this, settings.climate.heat_source?.device];
    if (!heatSource) return;
    if (next === undefined || next !== idAfter(heatSource.id)) heatSource.stop();
    else await heatSource.restAt(own(settings.devices, next)?.safe?.on === true);
  }

  async idle(): Promise<void> {
    await Promise.all([this.members, ...this.correctors()].map((part) => part.idle()));
  }

  status(): ClimateStatus {
    const now = momentOf(this.context);
    const plans = this.house.plans(now);
    return {
      rooms: this.rooms.map(({ room, reporter }) => reporter.status(plans, room.target(plans, now), now)),
      ...houseStatus(this.house, plans, now, this.context.settings.climate.setback),
      heat_source: this.heatSource?.status(),
    };
  }

  plainTargets(id: string, untilMs: number): TargetSpan[] {
    const now = momentOf(this.context);
    const plans = withRenewals(withoutPlanner(this.house.plans(now)), id);
    const room = this.house.rooms.get(id);
    return room ? targetSpans(plans, room.situation(plans, now), now, untilMs) : [];
  }

  private correctors(): Corrector[] {
    return this.rooms.flatMap(({ room }) => room.valves.map(({ corrector }) => corrector));
  }

  explain(id: string, words: PeopleWords): RoomExplanation | undefined {
    const room = this.house.rooms.get(id);
    return room && explainRoom(room, this.status(), this.members, this.context, words);
  }

  private halt(): void {
    this.running = false;
    for (const cancel of this.cancels) cancel();
    this.timer.clear();
    this.dials.stop();
    this.members.stop();
  }

  private newKeeper(): RoomKeeper {
    const { context, house } = this;
    const foresight = new Foresight(context, house, this.actions, this.members);
    return {
      consequencesOf: (call) => foresight.consequencesOf(call),
      leases(only) {
        const ids = only === undefined ? [...house.rooms.keys()] : house.rooms.has(only) ? [only] : [];
        return ids.flatMap((id) => leasesOf(id, planOf(house.plans(momentOf(context)), id)));
      },
      endLease(id, actionId) {
        const plans = house.plans(momentOf(context));
        const overrides = planOf(plans, id).overrides.filter((one) => one.actionId !== actionId);
        house.commit(withPlan(plans, id, { overrides }));
      },
    };
  }

  private deviceChanged(change: DeviceChange): void {
    const { id } = change.device;
    if (!this.running || !this.heard.has(id)) return;
    this.dials.deviceChanged(change);
    if (id === this.heatSource?.id) this.heatSource.follow();
    this.lookSoon();
  }

  /** Looks once for all the changes that come together. */
  private lookSoon(): void {
    if (this.isLookDue) return;
    this.isLookDue = true;
    queueMicrotask(() => this.isLookDue && this.look());
  }

  private look(): void {
    if (!this.running) {
      this.isLookDue = false;
      return;
    }
    // Set first, so that a fault in one look does not end them all.
    this.timer.set(LOOK_EVERY_MS);
    try {
      const now = momentOf(this.context);
      this.house.sense(now);
      const plans = this.house.plans(now);
      this.house.commit(plans);
      this.isLookDue = false;
      const targets = this.rooms.map(({ room }) => {
        room.sense(plans, now);
        const target = room.target(plans, now);
        room.follow(plans, target, now);
        return target;
      });
      this.heatSource?.follow(this.demandOf(targets));
      this.publish(targets, now);
      this.timer.set(this.nextLookInMs(plans, now));
    } catch (error) {
      this.isLookDue = false;
      this.context.log.error({ err: error }, "The rooms could not be looked at.");
    }
  }

  /** Undefined just after a start, while a room has yet to report. */
  private demandOf(targets: readonly Target[]): Demand | undefined {
    const rooms = this.rooms
      .map(({ room }, index) => ({ room, frost: targets[index]?.reason === "frost" }))
      .filter(({ room }) => needsHeatSource(room.settings));
    const isSilent = rooms.some(({ room }) => room.temperature === undefined);
    const calling = rooms.filter(({ room }) => room.callsForHeat);
    if (isSilent && this.members.connectingForMs() > 0) return undefined;
    return { rooms: calling.map(({ room }) => room.name), frost: calling.some(({ frost }) => frost) };
  }

  private publish(targets: readonly Target[], now: Moment): void {
    const status = this.status();
    const source = status.heat_source;
    const ofSource = source?.problem
      ? [`${this.context.words.device(source.device)}: ${source.problem}`]
      : [];
    for (const [index, watched] of this.rooms.entries()) {
      const { room, reporter, alarms } = watched;
      this.report(watched, status.rooms[index] as RoomStatus);
      alarms.review(
        targets[index] as Target,
        [...reporter.obstacles(), ...(needsHeatSource(room.settings) ? ofSource : [])],
        now.steadyMs,
      );
    }
    const text = JSON.stringify(status);
    if (text !== this.published)
      this.context.events.emit("broadcast", { method: ROOMS_UPDATED, params: status });
    this.published = text;
  }

  private report(
    watched: Watched,
    { id, kind, mode, setpoint, temperature, heating, reason, next }: RoomStatus,
  ): void {
    const values = {
      ...(kind === "room" && { mode }),
      setpoint,
      temperature,
      heating,
      reason,
      until: next?.at,
    };
    const text = JSON.stringify(values);
    if (text === watched.reported) return;
    watched.reported = text;
    const unknown = Object.entries(values).flatMap(([name, value]) => (value === undefined ? name : []));
    this.context.reportVirtual(id, { state: JSON.parse(text), unknown });
  }

  private nextLookInMs(plans: Plans, now: Moment): number {
    const waitsMs = [
      ...this.rooms.flatMap(({ room }) => [
        nextEdge(plans, room.situation(plans, now), now) - now.wallMs,
        room.changesInMs(now),
      ]),
      this.house.presence.awayInMs(now.steadyMs),
      this.heatSource?.waitMs() ?? 0,
      this.members.connectingForMs(),
    ];
    return Math.min(LOOK_EVERY_MS, ...waitsMs.filter((waitMs) => waitMs > 0));
  }
}
