import { beforeAll, describe, expect, test } from "vitest";
import { converse } from "../setup/terminal.js";
import { batteryPolicy } from "../support/house.js";
import { processHome } from "../support/process.js";
import { installPymodbus, startInverter } from "./inverters/server.js";

// The built daemon, with the shipped mappings, against pymodbus.

const AUTO_W = -600;
/** Longer than any timer that a mapping arms or relies on. */
const LAPSE_S = 300;

beforeAll(installPymodbus, 600_000);

async function begin(make: string, keys: object = { allow_no_watchdog: true }) {
  const maker = make.replace("-storage", "");
  const inverter = await startInverter(maker);
  const place = { connector: "modbus", host: "127.0.0.1", port: inverter.port, poll: "1s" };
  const devices = {
    battery: { kind: "battery", ...place, mapping: `${make}-battery`, ...keys },
    ...(make !== "sunspec" && { meter: { kind: "sensor", ...place, mapping: `${maker}-site` } }),
  };
  const home = await processHome(
    { devices },
    { "policies/home.yaml": { actions: { "battery.set": batteryPolicy } } },
  );
  await home.start();
  const token = await home.token();
  const call = async (method: string, path: string, body?: object) =>
    (await home.call(token, method, `/v1/${path}`, body)).body;
  const device = async (id = "battery") =>
    (await call("GET", "devices")).devices.find((one: { id: string }) => one.id === id);
  await expect
    .poll(async () => (await device()).state)
    .toMatchObject({ mode: "auto", soc: 55, flow_w: AUTO_W });
  return {
    inverter,
    home,
    call,
    device,
    set: (params: object, lease?: string) =>
      call("POST", "actions", { action: "battery.set", device: "battery", params, for: lease }),
    /** A Kostal takes over only after its own timeout. */
    async expectHandedBack() {
      await expect.poll(async () => (await device()).state.mode).toBe("auto");
      await expect.poll(() => inverter.after(make === "kostal" ? 30 : 0)).toEqual(inverter.atFirst);
    },
  };
}

describe.each([
  ["sunspec", ["charge", "discharge", "hold"]],
  ["solaredge", ["charge", "discharge"]],
  ["huawei", ["charge", "discharge"]],
  ["sma-storage", []],
  ["kostal", ["charge", "discharge", "hold"]],
  ["sungrow", []],
])("%s", { timeout: 180_000 }, (make, lapsing: string[]) => {
  const MODES = [
    [{ mode: "hold" }, 0],
    [{ mode: "discharge", power_w: 1500 }, -1500],
    [{ mode: "charge", power_w: 2500 }, 2500],
  ] as const;

  test("goes through each mode, and an undo leaves it as its owner had it", async () => {
    const { inverter, call, device, set, expectHandedBack } = await begin(make);
    const charge = await set({ mode: "charge", power_w: 2000 });
    expect([charge.outcome, (await inverter.after(0)).flowW]).toEqual(["executed", 2000]);
    if (make !== "sunspec")
      await expect.poll(async () => (await device("meter")).state).toEqual({ grid_w: 2600, solar_w: 250 });
    expect(await call("POST", `actions/${charge.id}/undo`, {})).toMatchObject({ outcome: "executed" });
    await expectHandedBack();

    for (const [params, flow_w] of MODES) {
      expect(await set(params)).toMatchObject({ outcome: "executed" });
      expect((await inverter.after(0)).flowW).toBe(flow_w);
      await expect.poll(async () => (await device()).state).toMatchObject({ ...params, flow_w });
    }
    expect(await set({ mode: "auto" })).toMatchObject({ outcome: "executed" });
    await expectHandedBack();
  });

  test("does what the manual says when the daemon is killed, and is put back by the next one", async () => {
    const { inverter, home, set, expectHandedBack } = await begin(make);
    for (const [params, flowW] of MODES) {
      expect(await set(params, "12s")).toMatchObject({ outcome: "executed" });
      await home.stop("SIGKILL");
      expect((await inverter.after(0)).flowW).toBe(flowW);
      expect((await inverter.after(LAPSE_S)).flowW).toBe(lapsing.includes(params.mode) ? AUTO_W : flowW);
      await home.start();
      await expectHandedBack();
    }
  });

  test("offers only the modes that lapse, unless the owner consents", async () => {
    const { properties, fails_safe } = await (await begin(make, {})).device();
    expect([properties.mode.values, fails_safe]).toEqual([["auto", ...lapsing], true]);
  });
});

test("doctor --try asks first, and then proves a battery", { timeout: 300_000 }, async () => {
  const { home, device, expectHandedBack } = await begin("sunspec", {});
  expect((await home.cli("doctor")).stdout).toContain('Run "hearthgate doctor --try battery"');
  expect(await home.cli("doctor", "--try", "battery")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--yes"),
  });
  const words = ["doctor", "--try", "battery", "--home", home.directory];
  expect(await converse(words, [["Go on?", "\r"]])).toMatchObject({
    code: 1,
    screen: expect.stringContaining("Nothing was sent"),
  });
  expect((await device()).untried).toBe(true);

  const { code, screen } = await converse(words, [["Go on?", "y"]]);
  expect([code, screen]).toEqual([
    0,
    expect.stringMatching(/agreed +charge: Asked for 1000 W, it charged at 1000 W.*has passed/s),
  ]);
  expect((await device()).untried).toBeUndefined();
  await expectHandedBack();
});
