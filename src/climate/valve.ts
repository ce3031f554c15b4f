import type { RequestContext } from "../model/action.js";
import { shows } from "../model/behaviour.js";
import { waitAtMost } from "../model/clock.js";
import type { Device } from "../model/device.js";
import { HOUR_MS } from "../model/duration.js";
import { type State, setActionOf } from "../model/kinds.js";
import { CONTROLLER } from "../model/source.js";
import { type ClimateContext, readBoolean, readNumber } from "./context.js";
import { nextShift, type Shift } from "./correction.js";
import { Corrector, RELEASE_MS } from "./corrector.js";
import { needsHeat } from "./demand.js";
import { isControllers, type Members, type Wish } from "./members.js";
import { Memory } from "./memory.js";
import { isProtective, keyOf, type Target } from "./target.js";
import { modeFor, valveValues } from "./valve-values.js";

const BELIEVED_MS = 2 * HOUR_MS;

export interface ValveMemory {
  shift: Shift;
  /** Its values from before the room had a target. It gets them back when the room has none again. */
  found?: State;
  /** The target at which a rule or an agent set it directly. That stands until the target changes. */
  concededAt?: string;
  /** Whether it last called for heat. Just under the target, that decides whether it still does. */
  heating?: boolean;
}

/** What a room tells its members at each look. */
export interface Orders {
  target: Target;
  reason: string;
  context: RequestContext;
  /** The reading of the room's own sensor, unless that is this valve. */
  sensor: number | undefined;
  /** The sensor has not reported since the start, and may yet. */
  awaitsSensor: boolean;
  /** The target as it would be with the windows closed. */
  lasting?: Target;
}

function isManual({ reason, mode }: Target): boolean {
  return reason === "manual" && mode === "heat";
}

/** A thermostat in a room. Its setpoint is a plain value, which stays if the daemon stops. */
export class Valve {
  readonly corrector: Corrector;
  private readonly memory: Memory<ValveMemory>;
  private orders?: Orders;
  private targetKey?: string;
  /** Somebody is turning its dial, and the room has yet to follow. */
  isDialled = false;
  private keepsShift = false;

  constructor(
    readonly id: string,
    private readonly context: ClimateContext,
    protected readonly members: Members,
  ) {
    this.memory = new Memory(context.keyValues("climate.valves"), id, { shift: { degrees: 0 } });
    this.corrector = new Corrector(id, context, members);
  }

  get shift(): number {
    return this.memory.value.shift.degrees;
  }

  get temperature(): number | undefined {
    return readNumber(this.context.home, this.id, "temperature");
  }

  /** True too while its modes are not known. */
  get mayCool(): boolean {
    const device = this.context.home.device(this.id);
    return !device?.available || modeFor("cool", device) === "cool";
  }

  /** The setpoint that it has, or would get back, while the room sets none. */
  get byHand(): number | undefined {
    const setpoint = this.memory.value.found?.setpoint ?? this.context.home.device(this.id)?.state.setpoint;
    return typeof setpoint === "number" ? setpoint : undefined;
  }

  /** A rule or an agent has set it directly. */
  concede(): void {
    this.memory.update({ concededAt: this.targetKey });
  }

  /** A person has set it. It keeps its shift through the room's change, so that the dial stays where they left it. */
  dial(): void {
    this.isDialled = true;
    this.keepsShift = true;
    this.memory.update({ concededAt: undefined });
    this.members.want(this.id, undefined);
  }

  follow(orders: Orders): void {
    const device = this.context.home.device(this.id);
    if (!device || this.isDialled) return;
    this.orders = orders;
    const { target } = orders;
    const targetChanged = this.targetKey !== undefined && this.targetKey !== keyOf(target);
    this.targetKey = keyOf(target);
    if (targetChanged) this.memory.update({ concededAt: undefined });
    this.correct(device, orders, targetChanged);
    this.members.want(this.id, this.isLeftToOthers(target) ? undefined : this.wishFor(orders, device));
  }

  /** Whether it calls for heat: by its own word, or else by the target against the room's temperature. */
  wantsHeat(target: Target, temperature: number | undefined, band?: number): boolean {
    const { home } = this.context;
    const { state = {}, available } = home.device(this.id) ?? {};
    const { heating: wasHeating = false } = this.memory.value;
    const isOwn = target.reason === "manual" || this.isLeftToOthers(target);
    const isShut = !isOwn && (target.mode !== "heat" || target.reason === "window");
    const setpoint = isOwn ? Number(state.setpoint) - this.shift : Number(target.setpoint);
    const heating =
      !isShut &&
      !(available && (state.mode === "off" || state.mode === "cool")) &&
      (this.ownWord() ?? (temperature === undefined || needsHeat(temperature, setpoint, wasHeating, band)));
    if (heating !== wasHeating) this.memory.update({ heating });
    return heating;
  }

  /** Whether it says that it heats. One whose battery died while it did must not keep the boiler on. */
  private ownWord(): boolean | undefined {
    const { home, steady } = this.context;
    const heating = readBoolean(home, this.id, "heating");
    const silentMs = steady.now() - (home.measuredAtMs(this.id, "heating") ?? Infinity);
    return heating && silentMs > BELIEVED_MS ? undefined : heating;
  }

  /** It keeps the room's target and gets back its own reading. A room that it joins later starts afresh. */
  async leave(): Promise<void> {
    const parting = this.part();
    this.memory.update({
      shift: { degrees: 0 },
      found: undefined,
      concededAt: undefined,
      heating: undefined,
    });
    await Promise.all([parting, this.corrector.leave()]);
  }

  /** Takes back an open window's setpoint and a shift, since nothing else would. */
  private async part(): Promise<void> {
    const { home, clock, bind } = this.context;
    const device = home.device(this.id);
    const { target, lasting, context } = this.orders ?? {};
    if (!device || !target || !lasting || this.isLeftToOthers(target)) return;
    if (target.reason !== "window" && this.shift === 0) return;
    const params = isManual(lasting)
      ? this.memory.value.found
      : valveValues(lasting, device, this.members.bounds(device), 0);
    if (!params || shows(device, params)) return;
    const request = {
      action: setActionOf(device.kind),
      device: this.id,
      params,
      reason: "It leaves its room",
    };
    await waitAtMost(clock, RELEASE_MS, bind(CONTROLLER).submit(request, context));
  }

  private correct(device: Device, { target, sensor, awaitsSensor }: Orders, targetChanged: boolean): void {
    const { shift } = this.memory.value;
    const nowMs = this.context.steady.now();
    const goesBy = target.reason === "manual" ? undefined : sensor;
    if (this.keepsShift) this.memory.update({ shift: { ...shift, atMs: nowMs } });
    else if (!awaitsSensor || target.reason === "manual") {
      const error = this.corrector.follow(
        device,
        goesBy,
        target.mode === "off" || target.reason === "window",
      );
      if (goesBy === undefined) this.memory.update({ shift: { ...shift, degrees: 0 } });
      else if (error !== undefined)
        this.memory.update({ shift: nextShift(shift, error, targetChanged, nowMs) });
    }
    this.keepsShift = false;
  }

  private isLeftToOthers(target: Target): boolean {
    if (target.reason === "frost") return false;
    const leases = this.context.view.leases(this.id).filter((lease) => !isControllers(lease));
    if (isProtective(target)) return leases.some(({ protective }) => protective);
    return leases.length > 0 || this.memory.value.concededAt === keyOf(target);
  }

  protected wishFor({ target, reason, context }: Orders, device: Device): Wish | undefined {
    const { setpoint, mode } = device.state;
    const found = this.keepFound(target, device, mode === "off" ? { mode } : { setpoint, mode });
    const values = isManual(target)
      ? found
      : valveValues(target, device, this.members.bounds(device), this.shift);
    return values && { values, reason, context };
  }

  /** Its values from before the zone had a target. They are taken from `present`, and forgotten once they are back. */
  protected keepFound(target: Target, device: Device, present: Partial<State>): State | undefined {
    const { found } = this.memory.value;
    if (isManual(target)) {
      if (found && shows(device, found) && !this.members.isAsking(this.id))
        this.memory.update({ found: undefined });
    } else if (!found && device.state.setpoint !== undefined) {
      const known = Object.entries(present).filter(([, value]) => value !== undefined);
      this.memory.update({ found: Object.fromEntries(known) as State });
    }
    return this.memory.value.found;
  }
}
