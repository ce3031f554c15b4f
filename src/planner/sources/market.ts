import { OPEN_METEO_CREDIT } from "../../feed/open-meteo.js";
import type { Place } from "../../feed/place.js";
import { HOUR_MS } from "../../model/duration.js";
import type { Price } from "../optimiser/battery.js";
import type { EnergySettings } from "../settings.js";
import { QuarterFeed } from "./quarter-feed.js";
import { solarService } from "./solar.js";
import { Tariff, type TariffContext } from "./tariff.js";

/** An older weather forecast says less than the home's own last hours do. */
const FORECAST_LIFE_MS = 24 * HOUR_MS;

const CREDITS: Readonly<Record<string, string>> = {
  "energy-charts": "Prices from Energy-Charts.info",
  "open-meteo": OPEN_METEO_CREDIT,
  "forecast-solar": "Solar forecast by Forecast.Solar",
};

/** All that the planner learns from outside the home: prices and the weather. */
export class Market {
  readonly import: Tariff;
  readonly export: Tariff;
  private readonly sun: QuarterFeed;

  constructor(
    private readonly settings: EnergySettings,
    private readonly place: Place | undefined,
    private readonly context: TariffContext,
  ) {
    this.import = new Tariff("import_price", settings.import_price, context);
    this.export = new Tariff("export_price", settings.export_price, context);
    this.sun = new QuarterFeed("solar", { solar: settings.solar, place }, context);
  }

  /** Known only if both of its sides are. */
  priceAt(timeMs: number): Price | undefined {
    const [bought, sold] = [this.import.at(timeMs), this.export.at(timeMs)];
    return bought === undefined || sold === undefined ? undefined : { import: bought, export: sold };
  }

  pvForecastWAt(timeMs: number): number | undefined {
    const fresh = this.context.clock.now() - (this.sun.receivedAtMs ?? 0) < FORECAST_LIFE_MS;
    return fresh ? this.sun.at(timeMs) : undefined;
  }

  /** A sentence for each source that is failing. */
  faults(): string[] {
    const faults = {
      "import prices": this.import.fault,
      "export prices": this.export.fault,
      "solar forecasts": this.sun.fault,
    };
    return Object.entries(faults).flatMap(([name, fault]) =>
      fault ? [`The source of ${name} gave nothing: ${fault}.`] : [],
    );
  }

  credits(): string[] {
    const { import_price, export_price, solar } = this.settings;
    return [
      ...new Set([import_price, export_price, solar].flatMap((used) => CREDITS[used?.source ?? ""] ?? [])),
    ];
  }

  async start(): Promise<void> {
    if (this.settings.solar && this.place) this.sun.follow(solarService(this.settings.solar, this.place));
    await Promise.all([this.import.start(), this.export.start()]);
  }

  /** Resolves when no call is under way. */
  async idle(): Promise<void> {
    await Promise.all([this.import.idle(), this.export.idle(), this.sun.idle()]);
  }

  async stop(): Promise<void> {
    this.sun.stop();
    await Promise.all([this.import.stop(), this.export.stop()]);
  }
}
