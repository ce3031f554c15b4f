import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { parseWeek, Schedule } from "../../climate/week.js";
import { type Daemon, type DaemonOptions, startDaemon } from "../../daemon.js";
import { type DemoPlace, writeDemoHome } from "../../demo/files.js";
import { SimulatedHouse } from "../../demo/house.js";
import { livePastWeek } from "../../demo/past.js";
import { Peers } from "../../demo/peers.js";
import { zonesOf } from "../../model/climate.js";
import { systemClock } from "../../model/clock.js";
import type { Sample } from "../../model/history.js";
import { mapValues } from "../../model/json.js";
import { WATER } from "../../model/kinds/water-heater.js";
import { machineTimeZone } from "../../model/local-time.js";
import type { Log } from "../../model/log.js";
import { loadConfig } from "../../wiring/home-files.js";
import { openStoredHome } from "../../wiring/stored-home.js";

export interface DemoOptions extends Pick<DaemonOptions, "adjust">, Pick<DemoPlace, "model"> {
  host: string;
  /** Left out: the usual one, or any that is free. */
  port?: number;
  /** With no rules and no past, only the rooms act by themselves. */
  still?: boolean;
  log?: Log;
}

export interface Demo {
  daemon: Daemon;
  house: SimulatedHouse;
  stop(): Promise<void>;
}

const USUAL_PORT = 8470;

/** The port if it is free, or else another. */
async function freePort(host: string, port = 0): Promise<number> {
  const server = createServer();
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    if (port === 0) throw error;
    return freePort(host);
  }
  const found = (server.address() as AddressInfo).port;
  await once(server.close(), "close");
  return found;
}

async function storePast(directory: string, past: readonly Sample[]): Promise<void> {
  const { store } = openStoredHome(directory);
  await store.committer.commit(() => {
    store.samples.append(past);
    store.samples.fold();
  });
  store.close();
}

function everyDeviceHeard({ core }: Daemon): Promise<void> {
  return new Promise((resolve) => {
    const look = (): void => {
      if (!core.home.devices().every(({ available }) => available)) return;
      cancel();
      resolve();
    };
    const cancel = core.events.on("device.changed", look);
    look();
  });
}

/** Writes the demo home into an empty folder, and runs the daemon there against the simulated house. */
export async function startDemo(
  directory: string,
  { host, port, still, log, adjust, model }: DemoOptions,
): Promise<Demo> {
  const [timeZone, nowMs] = [machineTimeZone(), systemClock.now()];
  const house = new SimulatedHouse(nowMs, timeZone);
  const peers = new Peers(house, systemClock);
  try {
    const devicesPort = await peers.serveHttp();
    const http = { host, port: port ?? (await freePort(host, USUAL_PORT)) };
    const brokerPort = await freePort("127.0.0.1");
    const folders = ["config", "policies", ...(still ? [] : ["rules"])];
    writeDemoHome(directory, { timeZone, nowMs, http, brokerPort, devicesPort, model }, folders);
    if (!still) await storePast(directory, livePastWeek(house, firstWeeks(directory), nowMs));

    const daemon = await startDaemon({ directory, log, adjust });
    await peers.joinBroker(`mqtt://127.0.0.1:${brokerPort}`);
    await everyDeviceHeard(daemon);
    return { daemon, house, stop: () => daemon.stop().finally(() => peers.stop()) };
  } catch (error) {
    await peers.stop();
    throw error;
  }
}

/** What each room's and tank's first week says at a time. */
function firstWeeks(directory: string): (timeMs: number) => Record<string, number | undefined> {
  const settings = loadConfig(directory).content;
  const weeks = mapValues(
    zonesOf(settings),
    ({ first_week }) => new Schedule(parseWeek(first_week, WATER), settings.timezone),
  );
  return (timeMs) => mapValues(weeks, (week) => week.at(timeMs)?.setpoint);
}
