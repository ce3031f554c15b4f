import { membersOf, type ZoneSettings } from "../model/climate.js";
import { DAY_MS } from "../model/duration.js";
import { readingsOf } from "../model/history.js";
import { own } from "../model/json.js";
import { roundToStep } from "../model/rounding.js";
import type { PlannerContext } from "./context.js";
import { sum } from "./numbers.js";
import { HISTORY_DAYS } from "./optimiser/scenarios.js";
import { QuarterBook } from "./quarter-book.js";
import { byQuarter, QUARTER_MS, quartersIn, type Stretch } from "./quarters.js";
import { meansOf, numbersOf, valueAt } from "./readings.js";
import type { MeterSettings } from "./settings.js";

/** What a room, a tank or a planned plug did in one quarter-hour. What is not known is left out. */
export interface Draw {
  /** The share of the time that it ran, and what its meter measured. */
  share?: number;
  kw?: number;
  /** A zone's temperature at the end, and its setpoint in the middle. */
  endC?: number;
  setpoint?: number;
  cools?: boolean;
  /** A window was open, so the quarter-hour teaches nothing. */
  aired?: boolean;
  /** The plan had set it. */
  planned?: boolean;
}

/** The record of all that the planner moves but the battery, by quarter-hour and device. */
export class Draws {
  private readonly book: QuarterBook<Record<string, Draw>>;

  constructor(private readonly context: PlannerContext) {
    this.book = new QuarterBook(context.keyValues("energy_draws"), HISTORY_DAYS * DAY_MS);
  }

  at(id: string, timeMs: number): Draw | undefined {
    return own(this.book.at(timeMs) ?? {}, id);
  }

  kwAt(id: string, timeMs: number): number | undefined {
    return this.kwOf(id, this.at(id, timeMs) ?? {});
  }

  /** As `kwAt`, from the history, for a plug that the planner does not move. */
  plugKw(id: string, stretch: Stretch): (startMs: number) => number | undefined {
    const drawAt = this.drawReader(id, "on", stretch);
    return (startMs) => this.kwOf(id, drawAt(startMs));
  }

  /** What it draws at this moment, or zero if that is not known. */
  presentKw(id: string): number {
    const { home, settings } = this.context;
    const readings = this.metersOf(id).map(
      ({ device, property, multiply }) => Number(home.device(device)?.state[property]) * multiply,
    );
    if (readings.length > 0 && !readings.some(Number.isNaN)) return sum(readings) / 1000;
    const { on, heating = on } = home.device(id)?.state ?? {};
    return heating === true ? (own(settings.rated_w, id) ?? 0) / 1000 : 0;
  }

  catchUp(nowMs: number, plugs: readonly string[]): Promise<void> {
    const { zones } = this.context;
    return this.book.catchUp(nowMs, (stretch) => {
      const readers = [
        ...Object.entries(zones).map(([id, zone]) => [id, this.zoneReader(id, zone, stretch)] as const),
        ...plugs.map((id) => [id, this.drawReader(id, "on", stretch)] as const),
      ];
      for (const startMs of quartersIn(stretch)) {
        const draws = readers.map(([id, read]) => [id, read(startMs)] as const);
        const known = draws.filter(([, { share, kw, endC }]) => (share ?? kw ?? endC) !== undefined);
        if (known.length > 0) this.book.put(startMs, Object.fromEntries(known));
      }
    });
  }

  /** As measured, or else by its rated power. */
  private kwOf(id: string, { kw, share }: Draw): number | undefined {
    if (kw !== undefined || share === undefined) return kw;
    const ratedW = own(this.context.settings.rated_w, id);
    return ratedW && (share * ratedW) / 1000;
  }

  /** Its own meter, or else its devices, if each of them measures what it draws. */
  private metersOf(id: string): MeterSettings[] {
    const { settings, zones, home } = this.context;
    const [named, zone] = [own(settings.meters, id), own(zones, id)];
    if (named) return [named];
    const devices = zone ? membersOf(zone) : [id];
    return devices.every((device) => home.device(device)?.properties.power_w)
      ? devices.map((device) => ({ device, property: "power_w", multiply: 1 }))
      : [];
  }

  private drawReader(id: string, runs: string, stretch: Stretch): (startMs: number) => Draw {
    const { history } = this.context;
    const running = readingsOf(history, id, runs, stretch);
    const shares = byQuarter(
      running.map((span) => ({ ...span, value: Number(span.value === true) })),
      stretch,
    );
    const meters = this.metersOf(id).map((meter) => meansOf(history, meter, stretch));
    return (startMs) => {
      const watts = sum(meters.map((means) => Number(means.get(startMs))));
      const share = shares.get(startMs);
      return {
        share: share && roundToStep(share, 0.01),
        kw: meters.length > 0 && !Number.isNaN(watts) ? Math.round(Math.max(0, watts)) / 1000 : undefined,
      };
    };
  }

  private zoneReader(id: string, { kind }: ZoneSettings, stretch: Stretch): (startMs: number) => Draw {
    const { history } = this.context;
    const drawAt = this.drawReader(id, "heating", stretch);
    const temperatures = numbersOf(history, id, "temperature", stretch);
    const setpoints = numbersOf(history, id, "setpoint", stretch);
    const modes = kind === "room" ? readingsOf(history, id, "mode", stretch) : [];
    const reasons = readingsOf(history, id, "reason", stretch);
    return (startMs) => {
      const [middleMs, endMs] = [startMs + QUARTER_MS / 2, startMs + QUARTER_MS];
      const mode = valueAt(modes, middleMs);
      const endC = valueAt(temperatures, endMs - 1);
      const setpoint = mode === "off" ? undefined : valueAt(setpoints, middleMs);
      const during = reasons.filter(({ fromMs, untilMs }) => fromMs < endMs && untilMs > startMs);
      return {
        ...drawAt(startMs),
        // A room does not say whether it cools, so it is taken to while it is over its setpoint.
        ...(mode === "cool" && { cools: true, share: Number(Number(endC) > Number(setpoint)) }),
        ...{ endC, setpoint },
        aired: during.some(({ value }) => value === "window") || undefined,
        planned: valueAt(reasons, middleMs) === "plan" || undefined,
      };
    };
  }
}
