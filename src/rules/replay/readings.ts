import type { Device, HomeView } from "../../model/device.js";
import { AVAILABLE, type History, type Sample } from "../../model/history.js";
import type { Happening } from "./happenings.js";
import type { RecordedDevices } from "./recorded-devices.js";

type Values = Record<string, Sample["value"]>;

export interface ReadingsStage {
  history: History;
  home: HomeView;
  connector: RecordedDevices;
  fromMs: number;
  toMs: number;
  /** How many of one device's samples are in memory at a time. */
  pageSamples: number;
  /** Whether a rule or a room can depend on that reading. If none can, it is not replayed. */
  isRead(device: Device, property: string): boolean;
  staleAfterMs(device: string): number | undefined;
}

/** A device's recorded reports, oldest first. What commands did to it is left out, since the replay sends its own. */
export function* readingsOf(device: Device, stage: ReadingsStage): Generator<Happening> {
  const player = new Player(device, stage);
  let report: Report | undefined;
  for (const page of pagesOf(device, stage)) {
    for (const { atMs, property, value } of page) {
      // The samples of one moment came in one report, unless a property is among them twice.
      if (report && (report.atMs !== atMs || report.has(property))) {
        yield report;
        report = undefined;
      }
      report ??= new Report(atMs, player);
      if (property === AVAILABLE) report.available = value === true;
      else report.values[property] = value;
    }
  }
  if (report) yield report;
}

function* pagesOf(device: Device, stage: ReadingsStage): Generator<Sample[]> {
  const { history, toMs } = stage;
  const { id, properties, events } = device;
  let { fromMs, pageSamples: limit } = stage;
  yield history
    .latestAt(id, fromMs - 1)
    .filter(({ property }) => !events.includes(property))
    .map((sample) => ({ ...sample, atMs: fromMs }));
  const wanted = history
    .latestAt(id, toMs)
    .map(({ property }) => property)
    .filter((name) => name === AVAILABLE || properties[name]?.writable || stage.isRead(device, name));
  while (fromMs < toMs && wanted.length > 0) {
    const series = wanted.map((property) => history.samples({ device: id, property, fromMs, toMs, limit }));
    // A page ends between two instants, where the first of its series runs out.
    const untilMs = Math.min(...series.map((samples) => samples[limit - 1]?.atMs ?? toMs));
    if (untilMs === fromMs) limit *= 2;
    const page = ([] as Sample[]).concat(...series).filter(({ atMs }) => atMs < untilMs);
    yield page.sort((one, other) => one.atMs - other.atMs);
    fromMs = untilMs;
  }
}

class Report implements Happening {
  available: boolean | undefined;
  readonly values: Values = {};

  constructor(
    readonly atMs: number,
    private readonly player: Player,
  ) {}

  has(property: string): boolean {
    return property === AVAILABLE ? this.available !== undefined : Object.hasOwn(this.values, property);
  }

  play(): void {
    this.player.play(this);
  }
}

class Player {
  private wasAvailable = false;

  constructor(
    private readonly device: Device,
    private readonly stage: ReadingsStage,
  ) {}

  play({ available, values }: Report): void {
    const { id, properties } = this.device;
    const { home, connector } = this.stage;
    const known = home.device(id)?.state ?? {};
    // Skip changes of known settings: the replay makes those by its own commands and from `outside_change` rows.
    for (const name in values)
      if (properties[name]?.writable && name in known && values[name] !== null) delete values[name];
    // Two "available" samples in a row mean a daemon restart, so mark the report as retained to fire no trigger.
    if (available) connector.report(id, { state: { ...known, ...values }, retained: this.wasAvailable });
    else connector.report(id, { state: values });
    if (available) connector.reach(id);
    if (available === false) connector.lose(id);
    this.wasAvailable = available ?? this.wasAvailable;
  }
}

/** Synthetic reports that keep a device from going stale too early, since history does not store repeats. */
export function* heartbeatsOf({ id }: Device, stage: ReadingsStage): Generator<Happening> {
  const staleAfterMs = stage.staleAfterMs(id);
  if (staleAfterMs === undefined) return;
  const play = (): void => {
    const device = stage.home.device(id);
    if (device?.available) stage.connector.report(id, { state: device.state, retained: true });
  };
  let { fromMs, toMs } = stage;
  const losses = stage.history
    .samples({ device: id, property: AVAILABLE, fromMs, toMs })
    .filter(({ value }) => value === false);
  const everyMs = staleAfterMs * 0.9;
  for (const lostMs of [...losses.map(({ atMs }) => atMs), toMs + staleAfterMs]) {
    const lastMs = lostMs - staleAfterMs;
    for (let left = Math.ceil((lastMs - fromMs) / everyMs) - 1; left >= 0; left--)
      yield { atMs: lastMs - left * everyMs, play };
    fromMs = lostMs;
  }
}
