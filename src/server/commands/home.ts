import { type Factors, HOUSEHOLD } from "../../model/access.js";
import { type Calls, implement, type Snapshot } from "../../model/api.js";
import { type Clock, isoTime } from "../../model/clock.js";
import type { Command } from "../../model/command.js";
import type { HomeView } from "../../model/device.js";
import type { DoorView } from "../../model/door.js";
import { DAY_MS, SECOND_MS } from "../../model/duration.js";
import { CallError } from "../../model/errors.js";
import type { History, Sample } from "../../model/history.js";
import { type Caller, READERS, type Source } from "../../model/source.js";
import { deviceFor, maySee, maySeeValue, pauseFor, seesAll, switchFor } from "../audience.js";
import { controlsFor } from "./controls.js";
import { readPage } from "./paging.js";

const RECENT_ACTIONS = 50;
const SAMPLES_A_PAGE = 10_000;

export interface HomeParts {
  home: HomeView;
  history: History;
  view: DoorView;
  clock: Clock;
  factorsOf(caller: Caller): Factors;
  status(): Calls["daemon.status"]["result"];
  climate(): Snapshot["climate"];
  channels(): Snapshot["channels"];
  /** What the config says of the home. */
  about(): Pick<Snapshot, "timezone" | "temperature_unit" | "currency" | "public_url" | "passkey_origin">;
}

function snapshotFor(
  caller: Caller,
  { home, view, factorsOf, about, climate, channels }: HomeParts,
): Snapshot {
  const rooms = climate();
  const devices = home.devices();
  const visible = (item: { source: Source }): boolean => maySee(caller, item);
  return {
    me: { ...caller, factors: factorsOf(caller) },
    ...about(),
    clock: view.clock(),
    kill_switch: switchFor(caller, view.killSwitch()),
    agent_pause: pauseFor(caller, view.agentPause()),
    climate: rooms,
    devices: devices.map((device) => deviceFor(caller, device)),
    controls: controlsFor(caller, devices, view, rooms.rooms),
    holds: view.holds(),
    leases: view.leases(),
    approvals: view.approvals().filter(visible),
    activity: readPage({ limit: RECENT_ACTIONS }, caller, (query) =>
      view.eachActivity({ ...query, noRoutine: true }),
    ).items,
    rehearsals: view.rehearsals(),
    standings: view.standings().filter(visible),
    channels: seesAll(caller) ? channels() : [],
  };
}

function historyFor(
  caller: Caller,
  { device: id, property, from, to, step_s }: Calls["device.history"]["params"],
  { home, history, clock }: HomeParts,
): Calls["device.history"]["result"] {
  const device = home.device(id);
  if (!device) throw new CallError("not_found", "There is no such device.");
  // The end is not included, so by default it lies just past now.
  const toMs = to ? Date.parse(to) : clock.now() + 1;
  const fromMs = from ? Date.parse(from) : toMs - DAY_MS;
  if (fromMs > toMs) throw new CallError("invalid", '"from" is after "to".');

  const found = history.samples({
    device: id,
    property,
    fromMs,
    toMs,
    limit: SAMPLES_A_PAGE + 1,
    stepMs: step_s && step_s * SECOND_MS,
  });
  // A page ends between two instants, so that the next one repeats nothing.
  const nextMs = found[SAMPLES_A_PAGE]?.atMs;
  const wanted = (sample: Sample): boolean =>
    (property ?? sample.property) === sample.property &&
    sample.atMs !== nextMs &&
    (sample.value === null || maySeeValue(caller, device, sample.property, sample.value));
  const initial = history.latestAt(id, fromMs).filter(wanted);
  return {
    from: isoTime(fromMs),
    to: isoTime(toMs),
    initial: Object.fromEntries(
      initial.flatMap(({ property, value }) => (value === null ? [] : [[property, value]])),
    ),
    samples: found
      .filter(wanted)
      .map(({ atMs, property, value }) => ({ at: isoTime(atMs), property, value })),
    next: nextMs === undefined ? undefined : isoTime(nextMs),
  };
}

export function homeCommands(parts: HomeParts): Command[] {
  return [
    implement("home.snapshot", {
      summary: "Get all that an app needs to catch up",
      route: { method: "GET", path: "/v1/snapshot" },
      roles: READERS,
      run: (_, caller) => snapshotFor(caller, parts),
    }),
    implement("daemon.status", {
      summary: "Get the daemon's version, address, start and health",
      route: { method: "GET", path: "/v1/status" },
      roles: HOUSEHOLD,
      run: () => parts.status(),
    }),
    implement("device.list", {
      summary: "List the devices with their state",
      route: { method: "GET", path: "/v1/devices" },
      roles: READERS,
      run: (_, caller) => ({ devices: parts.home.devices().map((device) => deviceFor(caller, device)) }),
    }),
    implement("device.history", {
      summary: "Read a device's recorded state, oldest first",
      route: { method: "GET", path: "/v1/devices/:device/history" },
      roles: READERS,
      run: (query, caller) => historyFor(caller, query, parts),
    }),
  ];
}
