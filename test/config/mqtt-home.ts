import { readFileSync } from "node:fs";
import { join } from "node:path";
import { connectAsync } from "mqtt";
import { expect, onTestFinished } from "vitest";
import { type DaemonOptions, startDaemon } from "../../src/daemon.js";
import type { ActionRequest } from "../../src/model/action.js";
import type { State } from "../../src/model/kinds.js";
import { type Role, sourceOf } from "../../src/model/source.js";
import { silentLog } from "../../src/wiring/log.js";
import { ROOM_POLICY } from "../climate/support.js";
import { batteryPolicy, OWNER, scratchFolder, writeInto } from "../support/house.js";
import { freePort } from "../support/process.js";

export const CONFIG = "config/hearthgate.yaml";
const ALWAYS = { daily: { "00:00": 20 } };
const STATES: Record<string, [kind: string, State]> = {
  valve: ["thermostat", { setpoint: 20, mode: "heat", temperature: 18 }],
  boiler: ["plug", { on: false }],
  heater: ["plug", { on: false }],
  desk: ["sensor", { temperature: 18 }],
  fan: ["plug", { on: false }],
  battery: ["battery", { mode: "auto", power_w: 0, soc: 50, reserve: 10 }],
};

/**
 * A whole daemon on its embedded broker, with a boiler and a heater that are running. Its devices retain nothing,
 * and speak only when they change.
 */
export async function mqttHome(more: object = {}, options: Partial<DaemonOptions> = {}) {
  const directory = scratchFolder();
  const [port, brokerPort] = [await freePort(), await freePort()];
  const entries = Object.entries(STATES).map(([id, [kind]]) => {
    const command = kind === "sensor" ? {} : { command_topic: `home/${id}/set` };
    const safe = id === "boiler" ? { safe: { on: false } } : {};
    return [id, { kind, connector: "mqtt", state_topic: `home/${id}`, timeout: "30s", ...command, ...safe }];
  });
  const config = {
    timezone: "UTC",
    http: { port },
    mqtt: { embedded: true, port: brokerPort },
    devices: Object.fromEntries(entries) as Record<string, object>,
    rooms: {
      lounge: { thermostats: ["valve"], first_week: ALWAYS },
      study: { heaters: ["heater"], sensor: "desk", first_week: ALWAYS },
    },
    climate: { heat_source: { device: "boiler", min_on: "0s", min_off: "0s" } },
    ...more,
  };
  writeInto(directory, CONFIG, config);
  writeInto(directory, "policies/home.yaml", { actions: { ...ROOM_POLICY, "battery.set": batteryPolicy } });
  const warnings: string[] = [];
  const note = (...said: unknown[]) => void warnings.push(String(said.at(-1)));
  const log = { ...silentLog, warn: note, error: note };
  const daemon = await startDaemon({ directory, log, ...options });

  const states = Object.fromEntries(Object.entries(STATES).map(([id, [, state]]) => [id, { ...state }]));
  const commands: string[] = [];
  /** By device: a promise that it waits for before it confirms. */
  const slow = new Map<string, Promise<unknown>>();
  const client = await connectAsync(`mqtt://127.0.0.1:${brokerPort}`, { reconnectPeriod: 0 });
  onTestFinished(() => daemon.stop().then(() => client.endAsync(true)));
  const report = (id: string, change: State = {}) =>
    client.publish(`home/${id}`, JSON.stringify(Object.assign(states[id] ?? {}, change)));
  client.on("message", async (topic, payload) => {
    const id = topic.split("/")[1] as string;
    commands.push(`${id} ${payload}`);
    await slow.get(id);
    report(id, JSON.parse(String(payload)));
  });
  await client.subscribeAsync("home/+/set");
  await expect
    .poll(() => {
      const unheard = Object.keys(states).filter((id) => !daemon.core.home.device(id)?.available);
      for (const id of unheard) report(id);
      return [unheard, daemon.core.view.leases().length, states.boiler?.on, states.heater?.on];
    })
    .toEqual([[], 2, true, true]);
  await daemon.services.climate.idle();
  commands.length = 0;

  const tokens = new Map<Role, string>();
  return {
    ...{ directory, config, daemon, client, states, commands, slow, warnings, report, port },
    text: () => readFileSync(join(directory, CONFIG), "utf8"),
    ask: (request: ActionRequest) => daemon.core.bind(sourceOf(OWNER)).submit(request),
    /** Writes the first config with some sections replaced, and reloads. */
    reloadWith(change: object) {
      writeInto(directory, CONFIG, { ...config, ...change });
      return daemon.reload();
    },
    /** Once this has been confirmed, whatever was commanded before it has reached the devices too. */
    async commandsSoFar() {
      await daemon.services.climate.idle();
      const ping = { action: "battery.set", device: "battery", params: { reserve: 20 + commands.length } };
      expect((await daemon.core.bind(sourceOf(OWNER)).submit(ping)).outcome).toBe("executed");
      return commands.filter((command) => !command.includes("reserve"));
    },
    async http(method: string, path: string, body?: object, role: Role = "owner") {
      const token = tokens.get(role) ?? daemon.services.server.access.tokens.create({ name: role, role });
      tokens.set(role, token);
      const headers = { authorization: `Bearer ${token}` };
      const url = `http://127.0.0.1:${port}${path}`;
      const response = await fetch(url, { method, headers, body: body && JSON.stringify(body) });
      return { status: response.status, body: JSON.parse(await response.text()) };
    },
  };
}
