// A made-up home of any size for the benchmarks of the rules, on a simulated clock.
import { join } from "node:path";
import { SimulatedClock } from "../../dist/src/model/simulated-clock.js";
import { createCore } from "../../dist/src/wiring/core.js";
import { silentLog } from "../../dist/src/wiring/log.js";
import { wireRules } from "../../dist/src/wiring/rules.js";
import { temporaryFolder, writeFiles } from "./support.mjs";

const two = (number) => String(number).padStart(2, "0");

/** Five devices and ten rules, of every kind. Rooms differ in their times, so that they share no work. */
function room(n) {
  const valve = (setpoint, rest) => ({
    action: "thermostat.set",
    device: `valve${n}`,
    params: { setpoint },
    ...rest,
  });
  const plug = (name, on, rest) => ({ action: "plug.set", device: `${name}${n}`, params: { on }, ...rest });
  const at = (hour) => `${two(hour)}:${two(n % 60)}`;
  const day = (from, to) => ({ [at(from)]: { setpoint: 21 }, [at(to)]: { setpoint: 17 } });
  return {
    devices: {
      [`valve${n}`]: { kind: "thermostat" },
      [`fan${n}`]: { kind: "plug" },
      [`heater${n}`]: { kind: "plug" },
      [`window${n}`]: { kind: "sensor", readings: { open: "boolean", signal: "number" } },
      [`air${n}`]: { kind: "sensor", readings: { co2: "number" } },
    },
    rules: [
      { device: `valve${n}`, timetable: { "mon-fri": day(6, 22), "sat,sun": day(8, 23) } },
      { while: `home.window${n}.open`, after: "2m", protective: true, then: [valve(12)] },
      { while: `home.valve${n}.temperature < 7`, protective: true, then: [plug("heater", true)] },
      {
        while: `home.air${n}.co2 > 1100 && !home.window${n}.open`,
        until: `home.air${n}.co2 < 800`,
        then: [plug("fan", true)],
      },
      { when: { cron: `${n % 60} 5 * * *` }, then: [plug("heater", true, { for: "1h" })] },
      { when: { at: at(23) }, if: `home.heater${n}.on`, then: [plug("heater", false)] },
      { when: { device: `air${n}`, property: "co2", above: 1150, for: "5m" }, then: [{ notify: "Stuffy." }] },
      { when: { device: `heater${n}`, property: "power_w", above: 3000 }, then: [plug("heater", false)] },
      { when: { device: `fan${n}`, property: "power_w", above: 200 }, then: [plug("fan", false)] },
      { when: { condition: `home.valve${n}.temperature > 28` }, then: [valve(17)] },
    ].map((rule, index) => ({ id: `room${n}_${index}`, ...rule })),
  };
}

/** What a device reports in a given minute. One reading differs from the minute before. */
export function reading(id, minute) {
  const [, name, n] = /^([a-z]+)(\d+)$/.exec(id);
  const time = minute + n * 37;
  const wave = Math.sin((2 * Math.PI * time) / 480);
  if (name === "valve") return { temperature: 19 + wave };
  if (name === "air") return { co2: 800 + 400 * wave };
  return name === "window" ? { open: time % 720 < 10, signal: time % 50 } : { power_w: 20 + wave };
}

export function writeHome(rooms) {
  const all = Array.from({ length: rooms }, (_, n) => room(n));
  const devices = all
    .flatMap((one) => Object.entries(one.devices))
    .map(([id, device]) => {
      const command = device.kind === "sensor" ? {} : { command_topic: `${id}/set` };
      return [id, { ...device, connector: "mqtt", state_topic: id, ...command }];
    });
  const open = (params) => ({ tier: 1, undo: "restore", dry_run: false, params });
  const files = {
    "config/hearthgate.yaml": {
      timezone: "Europe/Berlin",
      mqtt: { url: "mqtt://127.0.0.1:1" },
      devices: Object.fromEntries(devices),
    },
    "policies/home.yaml": {
      actions: {
        "thermostat.set": open({ setpoint: { min: 10, max: 23 } }),
        "plug.set": open({ on: { type: "boolean" } }),
      },
    },
    "rules/home.yaml": all.flatMap(({ rules }) => rules),
  };
  return writeFiles(temporaryFolder(), files);
}

/** The real store, door and engine, with devices that do as they are told. Nothing runs until `start`. */
export async function openHome(directory, { config, policy, devices }, rules, nowMs, { durable } = {}) {
  let commands = 0;
  const clock = new SimulatedClock(nowMs);
  let listener;
  const report = (id, state) => listener.report(id, { state });
  const first = { thermostat: { setpoint: 19 }, plug: { on: false } };
  const connector = {
    async start(given) {
      listener = given;
      for (const { id, kind } of devices) report(id, { ...first[kind], ...reading(id, 0) });
    },
    async send(id, { params }) {
      commands++;
      report(id, params);
      return { status: "sent" };
    },
    async stop() {},
  };
  const dataDirectory = join(directory, "data");
  const owned = createCore({
    services: () => [part],
    directory,
    dataDirectory,
    settings: config.content,
    policy,
    connector,
    clock,
    log: silentLog,
  });
  await owned.store.idle();
  if (!durable) owned.store.database.pragma("synchronous = OFF");
  clock.settle = () => owned.store.idle();
  const energy = { facts: () => ({}), onChange: () => () => {} };
  const part = wireRules(owned.core, rules, { planner: { energy }, agent: () => ({}) });
  await owned.start();
  return {
    clock,
    report,
    commandCount: () => commands,
    start: () => part.start(),
    connect: () => owned.connect().then(clock.settle),
    async stop() {
      await part.stop();
      await owned.stop();
    },
  };
}
