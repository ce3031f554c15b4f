import type { Clock } from "../model/clock.js";
import type { Device, HomeView } from "../model/device.js";
import { MINUTE_MS } from "../model/duration.js";
import type { EnergyFacts } from "../model/energy.js";
import { mapValues } from "../model/json.js";
import { KINDS, type State } from "../model/kinds.js";
import { inZone } from "../model/local-time.js";
import { WEEKDAYS } from "../model/time-units.js";
import type { WeatherFacts } from "../model/weather-facts.js";
import { suncalc } from "./libraries.js";
import type { Location } from "./slots.js";

/** What a formula depends on: device ids, `TIME`, `ENERGY` and `WEATHER`. The `$` keeps those from clashing with an id. */
export type Reads = ReadonlySet<string>;
export const TIME = "$time";
export const ENERGY = "$energy";
export const WEATHER = "$weather";

export function joinReads(formulas: readonly ({ reads: Reads } | undefined)[]): Reads {
  return new Set(formulas.flatMap((formula) => [...(formula?.reads ?? [])]));
}

export interface FactSources {
  home: HomeView;
  clock: Clock;
  /** While the wall clock is known to be wrong, the time of day is unknown. */
  clockBehind(): boolean;
  timeZone: string;
  location?: Location;
  energy(): EnergyFacts;
  weather(): WeatherFacts;
}

/** What formulas can read. Whatever is unknown is left out. */
export class Facts {
  private readonly views = new Map<string, { device: Device; view: State }>();
  private local?: { minute: number; now: State };

  constructor(private readonly sources: FactSources) {}

  device(id: string): State {
    const device = this.sources.home.device(id);
    if (!device) return {};
    const last = this.views.get(id);
    if (last?.device === device) return last.view;
    const { name, room = "", available, stale, state } = device;
    // Not a spread: V8 is many times slower at adding keys to a spread copy, and this runs for each report.
    const view = Object.assign({}, available ? state : {}, { id, name, room, available, stale });
    const { derived } = KINDS[device.kind];
    if (available && derived)
      Object.assign(
        view,
        mapValues(derived, (derive) => derive(device)),
      );
    this.views.set(id, { device, view });
    return view;
  }

  now(): State {
    if (this.sources.clockBehind()) return {};
    const nowMs = this.sources.clock.now();
    const minute = Math.floor(nowMs / MINUTE_MS);
    if (this.local?.minute !== minute) {
      const local = inZone(nowMs, this.sources.timeZone);
      const now = {
        date: local.toPlainDate().toString(),
        time: local.toPlainTime().toString({ smallestUnit: "minute" }),
        weekday: WEEKDAYS[local.dayOfWeek - 1] ?? "",
        month: local.month,
        day: local.day,
        hour: local.hour,
        minute: local.minute,
      };
      this.local = { minute, now };
    }
    return this.local.now;
  }

  sun(): State {
    const { location, clock, clockBehind } = this.sources;
    if (!location || clockBehind()) return {};
    const { altitude } = suncalc().getPosition(new Date(clock.now()), location.latitude, location.longitude);
    return { elevation: altitude, up: altitude > 0 };
  }

  energy(): EnergyFacts {
    return this.sources.energy();
  }

  weather(): WeatherFacts {
    return this.sources.weather();
  }
}
