import type { ClimateSettings, ClimateStatus } from "../model/climate.js";
import { isoTime } from "../model/clock.js";
import { MINUTE_MS } from "../model/duration.js";
import { own } from "../model/json.js";
import type { Lease } from "../model/oversight.js";
import { CONTROLLER } from "../model/source.js";
import { Alarm } from "./alarm.js";
import { type ClimateContext, readBoolean } from "./context.js";
import { isControllers, type Members, type Wish } from "./members.js";
import { Memory } from "./memory.js";

export interface HeatSourceMemory {
  /** What it last reported. */
  shown?: boolean;
  /** Its present run or rest, which may be a command that was never confirmed. Steady time. */
  phase?: { on: boolean; sinceMs: number };
}

export interface Demand {
  /** The names of the rooms that want heat. */
  rooms: readonly string[];
  frost: boolean;
}

/**
 * The boiler or heat pump. It leaves its safe value only by a lease, so that the kill switch, a stop and a crash all
 * bring it to rest.
 */
export class HeatSource {
  readonly id: string;
  private readonly restsOn: boolean;
  private readonly memory: Memory<HeatSourceMemory>;
  private readonly restless: Alarm;
  private demand?: Demand;
  private wanted?: boolean;

  constructor(
    private readonly settings: NonNullable<ClimateSettings["heat_source"]>,
    private readonly context: ClimateContext,
    private readonly members: Members,
  ) {
    this.id = settings.device;
    this.restsOn = own(context.settings.devices, this.id)?.safe?.on === true;
    this.memory = new Memory(context.keyValues("climate.heat_source"), this.id, {});
    this.restless = new Alarm(`${this.id} rest`, 2 * MINUTE_MS, context.notify);
    members.onAnswer(this.id, ({ outcome }) => {
      const on = this.wanted;
      const { shown, phase } = this.memory.value;
      // It may have switched all the same, and must not then be switched straight back.
      const isNew = on === this.hasDemand || on !== (phase?.on ?? shown);
      if (outcome === "unconfirmed" && on !== undefined && on !== shown && isNew)
        this.memory.update({ phase: { on, sinceMs: context.steady.now() } });
    });
  }

  private get hasDemand(): boolean {
    return (this.demand?.rooms.length ?? 0) > 0;
  }

  /** How much is left of its least on or off time. */
  waitMs(): number {
    const { phase } = this.memory.value;
    if (!phase) return 0;
    const leastMs = phase.on ? this.settings.min_on : this.settings.min_off;
    return Math.max(0, phase.sinceMs + leastMs - this.context.steady.now());
  }

  /** `demand` is undefined while the rooms have yet to report. Left out, it is as before. */
  follow(demand: Demand | undefined = this.demand): void {
    this.demand = demand;
    this.observe();
    this.watchRest();
    if (this.members.isAsking(this.id)) return;
    const lease = this.context.view.leases(this.id).find(isControllers);
    this.wanted = this.choose(lease);
    this.members.want(this.id, this.wanted === undefined ? undefined : this.wishFor(this.wanted, lease));
  }

  /** Brings it to rest. A frost run ends on time instead. */
  stop(): void {
    const lease = this.context.view.leases(this.id).find(isControllers);
    if (lease && !lease.protective) this.context.bind(CONTROLLER).endLeases(this.id);
  }

  /** Before its place of rest changes. Its lease would return to the old one, so the value becomes a plain one. */
  async restAt(restsOn: boolean): Promise<void> {
    const lease = this.context.view.leases(this.id).find(isControllers);
    if (restsOn === this.restsOn || !lease || lease.owed) return;
    const request = { action: "plug.set", device: this.id, params: { on: restsOn } };
    await this.context.bind(CONTROLLER).submit({ ...request, reason: "This is where it rests from now on" });
  }

  status(): NonNullable<ClimateStatus["heat_source"]> {
    const { home, steady } = this.context;
    const { phase } = this.memory.value;
    const waits = this.waitMs() > 0 && phase?.on !== this.hasDemand;
    const isAway = !home.device(this.id)?.available && this.members.connectingForMs() === 0;
    return {
      device: this.id,
      demand: this.hasDemand,
      rests_on: this.restsOn,
      waits_until: waits
        ? isoTime(Math.round(steady.toWall(steady.now() + this.waitMs()) / 1000) * 1000)
        : undefined,
      problem: isAway ? "It cannot be reached." : this.members.obstacle(this.id),
    };
  }

  private observe(): void {
    const on = readBoolean(this.context.home, this.id, "on");
    const { shown } = this.memory.value;
    if (on === undefined || on === shown) return;
    // Nobody knows how long it has been as it is first found, so that starts no wait.
    const phase = shown === undefined ? undefined : { on, sinceMs: this.context.steady.now() };
    this.memory.update({ shown: on, phase });
  }

  /** Under the kill switch nothing but the end of a lease is sent, so a person must bring it to rest. */
  private watchRest(): void {
    const { view, home, words, steady } = this.context;
    const isAstray = view.killSwitch().engaged && readBoolean(home, this.id, "on") === !this.restsOn;
    this.restless.watch(isAstray && view.leases(this.id).length === 0, steady.now(), () => [
      `${words.device(this.id)} is ${this.restsOn ? "off" : "on"} while everything is stopped`,
      `It should rest ${this.restsOn ? "on" : "off"}, and Hearthgate cannot switch it under the kill switch. Switch it by hand.`,
    ]);
  }

  /** Whether it is to be on. Undefined leaves it to come to rest, or to stay as it is. */
  private choose(lease: Lease | undefined): boolean | undefined {
    const { view, bind } = this.context;
    // The return of an ended lease is on its way, and its report starts the least time.
    if (lease?.owed) return undefined;
    if (view.killSwitch().engaged)
      return lease?.protective && this.demand?.frost !== false ? true : undefined;
    const waitsAs = this.waitMs() > 0 ? this.memory.value.phase?.on : undefined;
    // A stored lease may be stale, as when it ended on a full disk.
    if (!this.demand) return lease && (waitsAs ?? lease.value === true);
    const on = waitsAs ?? this.hasDemand;
    if (!on || !this.restsOn || !lease) return on;
    // Ending the lease would switch it on, past any cap or wear limit.
    const request = { action: "plug.set", device: this.id, params: { on } };
    return bind(CONTROLLER).preview(request, { protective: this.demand.frost }).reason !== "cap";
  }

  private wishFor(on: boolean, lease: Lease | undefined): Wish | undefined {
    const { rooms = [], frost = lease?.protective } = this.demand ?? {};
    const idle = on ? "It has not run for its least time" : "No room wants heat";
    const reason = on && rooms.length > 0 ? `Heat is wanted in ${rooms.join(", ")}` : idle;
    const wish = { values: { on }, reason, context: { protective: on && frost } };
    if (on !== this.restsOn)
      return { ...wish, lease: { for: on ? "15m" : "1h", returnsTo: { on: this.restsOn } } };
    // The end of its lease switches it off, and no cap stops that.
    return lease && !on ? undefined : wish;
  }
}
