import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { SimulatedHouse } from "../../src/demo/house.js";
import type { Device } from "../../src/model/device.js";
import { HOUR_MS } from "../../src/model/duration.js";
import { scratchFolder } from "../support/house.js";
import { hearthgate, PROGRAM, ProcessHome } from "../support/process.js";

test("the tour meets each check in the door's order", async () => {
  const { code, stdout, stderr } = await hearthgate(["demo", "--tour"]);
  expect([code, stderr]).toEqual([0, ""]);
  expect(stdout.match(/(?<=→ )\w+ \(\w+\)/g)).toEqual([
    ...["proposed (kill_switch)", "proposed (default_deny)", "proposed (no_undo)", "proposed (trust)"],
    ...["denied (bounds)", "executed (ok)", "proposed (hold)", "proposed (tier)", "denied (rejected)"],
    ...["dry_run (dry_run)", "proposed (cap)", "executed (ok)", "executed (ok)", "executed (ok)"],
  ]);
});

test("the link signs in, a rule's change can be undone, the planner works, and nothing is left behind", async () => {
  const scratch = scratchFolder();
  const env = { ...process.env, TMPDIR: scratch };
  const demo = spawn(process.execPath, [PROGRAM, "demo", "--port", "0"], { cwd: scratch, env });
  onTestFinished(() => void demo.kill("SIGKILL"));
  let said = "";
  demo.stdout.on("data", (text) => {
    said += text;
  });
  await expect.poll(() => said).toContain("#pair=");
  const [, port, code] = /localhost:(\d+)\/#pair=(\S+)/.exec(said) ?? [];
  const home = new ProcessHome(Number(port));
  const { token } = (await home.call("", "POST", "/pair", { code })).body;
  const call = async (method: string, path: string, body?: object) =>
    (await home.call(token, method, path, body)).body;

  const fanChange = async () => (await call("GET", "/v1/activity?device=fan")).activity[0];
  await expect.poll(fanChange).toMatchObject({ outcome: "executed", source: { kind: "rule" } });
  expect(await call("POST", `/v1/actions/${(await fanChange()).id}/undo`, {})).toMatchObject({
    outcome: "executed",
  });
  await call("POST", "/v1/actions", { action: "room.set", device: "living_room", params: { setpoint: 24 } });
  await call("POST", "/v1/actions", { action: "water_heater.set", device: "tank", params: { setpoint: 65 } });
  const shown = async () => {
    const { devices } = await call("GET", "/v1/devices");
    return Object.fromEntries(devices.map(({ id, state }: Device) => [id, state.on ?? state.setpoint]));
  };
  await expect.poll(shown).toMatchObject({ sofa_valve: 27, bay_valve: 24, immersion: true });
  await expect.poll(async () => (await call("GET", "/v1/energy/plan")).slots.length).toBeGreaterThan(0);
  await expect.poll(async () => (await call("GET", "/v1/weather")).facts.tomorrow_high).toBeCloseTo(11, 0);

  demo.kill("SIGINT");
  expect(await once(demo, "exit")).toEqual([0, null]);
  expect(readdirSync(scratch)).toEqual([]);
});

test("rooms follow their valves while the boiler runs, and an open window beats the radiator", () => {
  const house = new SimulatedHouse(Date.UTC(2031, 2, 1, 1), "UTC");
  house.apply("bay_valve", { setpoint: 23 });
  house.advance(HOUR_MS);
  expect(house.state("wall_sensor").temperature).toBeLessThan(19);
  house.apply("boiler", { on: true });
  house.apply("sofa_valve", { setpoint: 26 });
  house.apply("nursery_valve", { mode: "off" });
  house.apply("window", { open: true });
  house.advance(3 * HOUR_MS);
  expect(house.state("wall_sensor").temperature).toBeCloseTo(23, 0);
  expect(house.state("sofa_valve").temperature).toBeCloseTo(26, 0);
  expect(house.state("nursery_valve").temperature).toBeLessThan(18);
  expect(house.state("bedroom_valve").temperature).toBeLessThan(12);
});

test("the battery fills from the sun by day, stops at its reserve by night, and obeys a forced charge", () => {
  const house = new SimulatedHouse(Date.UTC(2031, 2, 1, 9), "UTC");
  house.advance(6 * HOUR_MS);
  expect(house.state("battery").soc).toBe(100);
  house.apply("battery", { reserve: 50 });
  house.advance(12 * HOUR_MS);
  expect(house.state("battery").soc).toBeCloseTo(50, 0);
  house.apply("battery", { mode: "charge", power_w: 2000 });
  house.advance(HOUR_MS);
  expect(house.state("battery").soc).toBeCloseTo(69, 0);
  expect(house.state("meter").grid_w).toBeGreaterThan(2000);
});
