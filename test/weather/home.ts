import { DAY_MS, HOUR_MS } from "../../src/model/duration.js";
import type { HomeFiles } from "../../src/wiring/home-files.js";
import type { Core, Service } from "../../src/wiring/service.js";
import { type WeatherService, wireWeather } from "../../src/wiring/weather.js";
import { type Answer, service } from "../planner/service.js";
import { type HouseOptions, TestHouse } from "../support/house.js";

export const NOON = Date.parse("2031-01-14T12:00:00+01:00");
export const BERLIN = { latitude: 52.52, longitude: 13.41 };

interface Options extends Omit<HouseOptions, "wire"> {
  weather: object;
  wire?: (core: Core, files: HomeFiles, weather: WeatherService) => Service[] | Promise<Service[]>;
}

export class WeatherHome extends TestHouse {
  service!: WeatherService;

  constructor({ weather, wire, ...options }: Options) {
    const wired: { onto?: WeatherHome } = {};
    super({
      ...options,
      config: { location: BERLIN, weather, ...options.config },
      wire: async (core, files) => {
        const service = await wireWeather(core);
        Object.assign(wired.onto ?? {}, { service });
        return [service, ...((await wire?.(core, files, service)) ?? [])];
      },
    });
    wired.onto = this;
  }

  get weather() {
    return this.service.view;
  }

  override async settle() {
    await this.service.idle();
    await super.settle();
  }
}

/** A home whose first call has been answered. */
export async function weatherHome(options: Options) {
  const home = await new WeatherHome(options).start();
  await home.advance(0);
  return home;
}

type Columns = (hoursFromNoon: number) => Record<string, number | null>;

/** Open-Meteo, with the days that it is asked for around `sky.nowMs()`. */
export async function openMeteo(columns: Columns) {
  const sky = { columns, nowMs: () => NOON, instead: undefined as Answer | undefined };
  const { url, calls } = await service(({ searchParams }) => {
    const [past = 0, ahead = 0] = ["past_days", "forecast_days"].map((name) =>
      Number(searchParams.get(name)),
    );
    const firstMs = (Math.floor(sky.nowMs() / DAY_MS) - past) * DAY_MS;
    const times = Array.from({ length: (past + ahead) * 24 }, (_, hour) => firstMs + hour * HOUR_MS);
    const rows = times.map((timeMs) => sky.columns((timeMs - NOON) / HOUR_MS));
    const table = Object.keys(rows[0] ?? {}).map((name) => [name, rows.map((row) => row[name])]);
    const hourly = { time: times.map((timeMs) => timeMs / 1000), ...Object.fromEntries(table) };
    return sky.instead ?? { body: { utc_offset_seconds: 0, hourly } };
  });
  return Object.assign(sky, { calls, source: { source: "open-meteo", url } });
}
