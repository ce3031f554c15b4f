// Puts the real door, rooms and planner in charge of a house that another program simulates, on a simulated clock.
// That program writes a line of JSON for each quarter-hour, and reads one back. docs/figures.md has the method.
// Run `npm run build` first. With TRACE=FILE, each exchange and the plan's own figures are written there.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { SimulatedClock } from "../../dist/src/model/simulated-clock.js";
import { planHouse } from "../../dist/src/planner/optimiser/house.js";
import { wireClimate } from "../../dist/src/wiring/climate.js";
import { createCore } from "../../dist/src/wiring/core.js";
import { loadHome } from "../../dist/src/wiring/home-files.js";
import { wirePlanner } from "../../dist/src/wiring/planner.js";
import { wireWeather } from "../../dist/src/wiring/weather.js";
import { serveForecasts } from "./house/services.mjs";
import { homeFiles } from "./house/settings.mjs";
import { temporaryFolder, writeFiles } from "./support.mjs";

const OWNER = { kind: "person", name: "owner", role: "owner" };
const MOMENT_MS = 1000;

/** Devices that obey at once, and keep what they were told for the next answer. */
function obedient(states) {
  let listener;
  const report = (id, change) => listener.report(id, { state: { ...Object.assign(states[id], change) } });
  const connector = {
    async start(given) {
      listener = given;
      for (const id of Object.keys(states)) report(id, {});
    },
    async send(id, { params }) {
      report(id, params);
      return { status: "sent" };
    },
    async stop() {},
  };
  return { connector, report };
}

async function openHouse(home, first, forecasts) {
  const directory = temporaryFolder();
  writeFiles(directory, homeFiles(home, forecasts.url));
  const { config, policy } = loadHome(directory);
  const states = {
    heat_pump: { setpoint: first.indoor_c, mode: home.mode, temperature: first.indoor_c },
    water_heater: { setpoint: 50, temperature: first.tank_c },
    outside: { temperature: first.outdoor_c },
    meter: { load_w: 0, pv_w: 0, climate_w: 0, tank_w: 0 },
    ...(home.battery && { battery: { mode: "auto", power_w: 0, reserve: 0, soc: first.soc, flow_w: 0 } }),
  };
  const { connector, report } = obedient(states);
  const clock = new SimulatedClock(Date.parse(first.time));
  const complain = (...parts) => console.error(...parts);
  const services = [];
  const owned = createCore({
    ...{
      directory,
      dataDirectory: join(directory, "data"),
      settings: config.content,
      policy,
      connector,
      clock,
    },
    services: () => services,
    log: { debug() {}, info() {}, warn: complain, error: complain },
  });
  await owned.store.idle();
  owned.store.database.pragma("synchronous = OFF");
  const weather = await wireWeather(owned.core);
  const climate = wireClimate(owned.core);
  // The same plan as a worker's, without a new thread for each of two thousand.
  const solve = async (input) => planHouse(input);
  const planner = await wirePlanner(owned.core, {
    weather: weather.view,
    plainTargets: climate.plainTargets,
    solve,
  });
  services.push(weather, climate, planner);
  clock.settle = async () => {
    // Each one's answers wake the others.
    for (let round = 0; round < 3; round++)
      await Promise.all([owned.store, ...services].map((part) => part.idle()));
  };
  await owned.start();
  for (const service of services) await service.start();
  await owned.connect();
  const owner = owned.core.bind(OWNER);
  await owner.submit({ action: "room.set", device: "house", params: { mode: home.mode } });
  await owner.submit({ action: "room.resume", device: "house", params: {} });
  return {
    ...{ states, report, clock },
    read: (name, input) => planner.commands.find((command) => command.name === name).run(input),
    async stop() {
      for (const service of services.toReversed()) await service.stop();
      await owned.stop();
    },
  };
}

/** The powers are means of the quarter-hour that has ended, so they are reported before the clock runs through it. */
async function liveThrough({ report, clock, states }, line, forecasts) {
  const watts = (name) => Math.round(1000 * line[`${name}_kw`]);
  report(
    "meter",
    Object.fromEntries(["load", "pv", "climate", "tank"].map((name) => [`${name}_w`, watts(name)])),
  );
  report("outside", { temperature: line.outdoor_c });
  if (states.battery) report("battery", { flow_w: watts("battery") });
  await clock.advance(Math.max(0, Date.parse(line.time) - MOMENT_MS - clock.now()));
  forecasts.take(line);
  report("heat_pump", { temperature: line.indoor_c });
  report("water_heater", { temperature: line.tank_c });
  if (states.battery) report("battery", { soc: line.soc });
  await clock.advance(2 * MOMENT_MS);
}

const forecasts = await serveForecasts();
let [home, house] = [];
for await (const text of createInterface({ input: process.stdin })) {
  const line = JSON.parse(text);
  if (!home) {
    home = line;
    console.log("{}");
    continue;
  }
  if (!house) {
    forecasts.take(line);
    house = await openHouse(home, line, forecasts);
  }
  await liveThrough(house, line, forecasts);
  const { heat_pump, water_heater, battery } = house.states;
  const answer = {
    setpoint: heat_pump.setpoint,
    tank_setpoint: water_heater.setpoint,
    battery: battery && { mode: battery.mode, power_w: battery.power_w },
  };
  if (process.env.TRACE) {
    const plan = line.prices && {
      ...house.read("energy.plan"),
      savings: house.read("energy.savings", { days: 14 }),
    };
    appendFileSync(process.env.TRACE, `${JSON.stringify({ ...line, answer, plan })}\n`);
  }
  console.log(JSON.stringify(answer));
}
await house?.stop();
forecasts.close();
