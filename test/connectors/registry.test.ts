import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import * as registry from "../../connectors/registry.js";
import { addressOf } from "../../connectors/settings.js";
import { verdict } from "../support/house.js";
import { acme } from "./acme/definition.js";
import { folderWith } from "./bench.js";

// The product has no hook for a further connector. This stands for the one line that registry.ts would get:
// export { acme } from "./acme/definition.js";
vi.doMock("../../connectors/registry.js", () => ({ ...registry, acme }));
// A worker keeps its modules from one test file to the next.
vi.resetModules();
const { check } = await import("../../src/cli/home/check.js");
const { liveHouse } = await import("./live-house.js");
afterAll(() => {
  vi.doUnmock("../../connectors/registry.js");
  vi.resetModules();
});

const subject = { connector: "acme", kind: "plug", serial: "A1" };
const config = {
  acme: { account: "home" },
  devices: { subject, old: { ...subject, serial: "A2", timer: false } },
};

function checked(content: object) {
  const printed = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => printed.mockRestore());
  check(
    folderWith({
      "config/hearthgate.yaml": { timezone: "UTC", ...content },
      "policies/home.yaml": { actions: {} },
    }),
  );
  return printed.mock.calls.join("\n");
}

test("a connector of one folder and one line is driven through the door", async () => {
  const house = await liveHouse(config);
  expect(verdict(await house.set({ on: true }))).toBe("executed/ok");
  expect(house.subject()).toMatchObject({ state: { on: true }, fails_safe: true });
  expect(house.core.home.device("old")?.fails_safe).toBe(false);
});

test("check knows its keys, its kinds, its cross-checks, and which of its devices fail safe", () => {
  expect(checked(config)).toContain("a lease ends only while Hearthgate runs: old.");
  expect(() => checked({ ...config, devices: { subject: { ...subject, kind: "cover" } } })).toThrow(/kind/);
  expect(() => checked({ devices: { subject } })).toThrow("Acme needs an account.");
});

test.each([
  ["zigbee2mqtt", { ieee_address: "0x1", friendly_name: "a", endpoint: "l1" }, '"0x1","l1"'],
  ["zigbee2mqtt", { friendly_name: "a" }, '"a",""'],
  ["tasmota", { topic: "t" }, '"t",1'],
  ["shelly", { host: "h" }, '"h",0'],
  ["mqtt", { state_topic: "s", command_topic: "c" }, '"s","c","",""'],
  ["http", { with: { host: "h" } }, 'null,"",{"host":"h"},""'],
  ["home_assistant", { entity: "switch.a", entities: {} }, '"switch.a",{}'],
  ["victron", {}, 'null,""'],
  ["sonnen", { host: "h" }, '"h"'],
  ["evcc", { url: "u" }, '"u"'],
])("the address of %s %j is spelled as stored homes have it", (connector, keys, rest) => {
  expect(addressOf({ connector, kind: "plug", ...keys })).toBe(`["${connector}","plug",${rest}]`);
});
