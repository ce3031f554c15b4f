import { type RoomStatus, type TankSettings, zoneOfTank } from "../model/climate.js";
import type { Device } from "../model/device.js";
import { WATER } from "../model/kinds/water-heater.js";
import type { ClimateContext } from "./context.js";
import { Hygiene } from "./hygiene.js";
import type { Members, Wish } from "./members.js";
import { isRunning, type Moment, type Plans } from "./plans.js";
import { isLeftCold, type Situation, type Target } from "./target.js";
import { type Orders, Valve } from "./valve.js";
import { within } from "./valve-values.js";
import { Zone } from "./zone.js";

/** A plug goes on this far under the target. Water holds its heat, so a wide band spares the relay. */
const BAND = { usual: 3, hygiene: 1 };

/** A water heater that has its own thermostat. Its mode is left as its owner set it. */
class TankThermostat extends Valve {
  /** What the week says now. */
  usual?: number;

  /** Anything hotter than the week is leased, so that the water is not left scalding if the daemon stops. */
  protected override wishFor({ target, reason, context }: Orders, device: Device): Wish | undefined {
    const bounds = this.members.bounds(device);
    const { setpoint: found } = this.keepFound(target, device, { setpoint: device.state.setpoint }) ?? {};
    const wanted = target.reason === "manual" ? found : target.setpoint;
    if (typeof wanted !== "number") return undefined;
    const [setpoint, usual] = [wanted, this.usual ?? Number(found ?? wanted)].map((degrees) =>
      within(degrees, device, bounds),
    ) as [number, number];
    const lease = setpoint > usual ? { for: "1h", returnsTo: { setpoint: usual } } : undefined;
    return { values: { setpoint }, lease, reason, context };
  }
}

/** A hot-water tank. An empty house does not set it back, since whoever comes home wants hot water at once. */
export class Tank extends Zone {
  readonly valves: readonly TankThermostat[];
  private readonly hygiene: Hygiene;

  constructor(
    id: string,
    private readonly tank: TankSettings,
    context: ClimateContext,
    members: Members,
  ) {
    super(id, zoneOfTank(tank), WATER, context, members);
    this.valves = this.settings.thermostats.map((heater) => new TankThermostat(heater, context, members));
    this.hygiene = new Hygiene(id, tank.hygiene, context);
  }

  situation(plans: Plans): Situation {
    return {
      ...{ room: this.id, schedule: this.scheduleIn(plans), frost: false, windowOpen: false },
      onHoliday: this.tank.on_holiday,
      hygiene: this.hygiene.setpoint,
      byHand: this.byHand,
    };
  }

  changesInMs(): number {
    return Infinity;
  }

  sense(plans: Plans, now: Moment): void {
    const { booked } = plans.holiday;
    const mayRun = !this.context.view.killSwitch().engaged && !isLeftCold(this.target(plans, now));
    const holidayUntilMs = isRunning(booked, now) ? booked.untilMs : undefined;
    this.hygiene.review({ temperature: this.temperature, mayRun, holidayUntilMs }, now);
  }

  follow(plans: Plans, target: Target, { wallMs }: Moment): void {
    const orders = this.ordersFor(plans, target);
    const { temperature } = this;
    for (const valve of this.valves) {
      valve.usual = this.scheduleIn(plans).at(wallMs)?.setpoint;
      valve.follow({ ...orders, sensor: undefined, awaitsSensor: false });
    }
    const band = target.reason === "hygiene" ? BAND.hygiene : BAND.usual;
    this.followHeaters({ ...orders, setpoint: target.setpoint, band });
    this.callsForHeat =
      this.heaters.some(({ isOn }) => isOn) ||
      this.valves.some((valve) => valve.wantsHeat(target, temperature, band));
  }

  particulars(): Pick<RoomStatus, "problems" | "hygiene"> {
    const { home, words } = this.context;
    const off = this.valves.filter(({ id }) => home.device(id)?.state.mode === "off");
    const { status, failure } = this.hygiene;
    const problems = off.map(({ id }) => `${words.device(id)} is switched off, so the water gets cold.`);
    return { hygiene: status, problems: failure ? [...problems, failure] : problems };
  }
}
