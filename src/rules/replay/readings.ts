import type { Device, HomeView } from "../../model/device.js";
import { AVAILABLE, type History, type Sample } from "../../model/history.js";
import type { RecordedDevices } from "./recorded-devices.js";

type Values = Record<string, Sample["value"]>;

/** Something that happened, to be done again at its time. */
export interface Happening {
  atMs: number;
  /** Set on a synthetic heartbeat, which is no evidence that the daemon was up. */
  madeUp?: boolean;
  play(): void;
}

export interface ReadingsStage {
  history: History;
  home: HomeView;
  connector: RecordedDevices;
  fromMs: number;
  toMs: number;
  /** Whether any rule reads the device. If none does, only its availability and its settings matter. */
  isRead(device: string): boolean;
  staleAfterMs(device: string): number | undefined;
}

/** A device's recorded reports, oldest first. What commands did to it is left out, since the replay sends its own. */
export function readingsOf(device: Device, stage: ReadingsStage): Happening[] {
  const { history, fromMs, toMs } = stage;
  const { id, properties, events } = device;
  const query = { device: id, fromMs, toMs };
  const earlier = history.latestAt(id, fromMs - 1).filter(({ property }) => !events.includes(property));
  const kept = [AVAILABLE, ...Object.keys(properties).filter((name) => properties[name]?.writable)];
  const later = stage.isRead(id)
    ? history.samples(query)
    : kept.flatMap((property) => history.samples({ ...query, property })).sort((a, b) => a.atMs - b.atMs);
  const samples = [...earlier.map((sample) => ({ ...sample, atMs: fromMs })), ...later];
  return [...reportsOf(device, samples, stage), ...heartbeatsOf(device, samples, stage)];
}

/** The samples of one moment came in one report, unless a property is among them twice. */
function reportsOf(
  { id, properties }: Device,
  samples: readonly Sample[],
  stage: ReadingsStage,
): Happening[] {
  const { home, connector } = stage;
  const reports: { atMs: number; values: Values }[] = [];
  for (const { atMs, property, value } of samples) {
    const last = reports.at(-1);
    if (last?.atMs === atMs && !Object.hasOwn(last.values, property)) last.values[property] = value;
    else reports.push({ atMs, values: { [property]: value } });
  }
  let wasAvailable = false;
  const play = ({ [AVAILABLE]: available, ...values }: Values): void => {
    const known = home.device(id)?.state ?? {};
    // Skip changes of known settings: the replay makes those by its own commands and from `outside_change` rows.
    for (const name in values)
      if (properties[name]?.writable && name in known && values[name] !== null) delete values[name];
    // Two "available" samples in a row mean a daemon restart, so mark the report as retained to fire no trigger.
    if (available) connector.report(id, { state: { ...known, ...values }, retained: wasAvailable });
    else connector.report(id, { state: values });
    if (available) connector.reach(id);
    if (available === false) connector.lose(id);
    if (available !== undefined) wasAvailable = available === true;
  };
  return reports.map(({ atMs, values }) => ({ atMs, play: () => play(values) }));
}

/** Synthetic reports that keep a device from going stale too early, since history does not store repeats. */
function heartbeatsOf({ id }: Device, samples: readonly Sample[], stage: ReadingsStage): Happening[] {
  const staleAfterMs = stage.staleAfterMs(id);
  if (staleAfterMs === undefined) return [];
  const play = (): void => {
    const device = stage.home.device(id);
    if (device?.available) stage.connector.report(id, { state: device.state, retained: true });
  };
  const losses = samples.filter(({ property, value }) => property === AVAILABLE && value === false);
  const beats: Happening[] = [];
  let fromMs = stage.fromMs;
  for (const lostMs of [...losses.map(({ atMs }) => atMs), stage.toMs + staleAfterMs]) {
    for (let atMs = lostMs - staleAfterMs; atMs > fromMs; atMs -= staleAfterMs * 0.9)
      beats.push({ atMs, play, madeUp: true });
    fromMs = lostMs;
  }
  return beats;
}
