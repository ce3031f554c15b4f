import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { confine, touchesPrivate } from "../../../src/agent/guards/confine.js";
import { typedState } from "../../../src/agent/guards/facts.js";
import { isRemote } from "../../../src/agent/guards/remote.js";
import { Repeats } from "../../../src/agent/guards/repeats.js";
import {
  approverOf,
  canWaitUnattended,
  destinationObstacle,
  riskObstacle,
} from "../../../src/agent/guards/risks.js";
import { modelSettings } from "../../../src/agent/settings.js";
import { bound } from "../../../src/model/bound.js";
import { risk } from "../../../src/model/tool.js";

const home = realpathSync(mkdtempSync(join(tmpdir(), "hearthgate-")));
const files = join(home, "files");
for (const folder of ["files/bills", "files-old", "config"])
  mkdirSync(join(home, folder), { recursive: true });
symlinkSync(join(home, "config"), join(files, "out"));
symlinkSync(join(files, "bills"), join(files, "in"));
symlinkSync(files, join(home, "shortcut"));
afterAll(() => rmSync(home, { recursive: true }));

test.each(["..", "../config", "../files-old/a", "out", "out/missing", "bills/../..", home])(
  "the path %s is outside the folder",
  (path) => expect(confine(files, path)).toBeUndefined(),
);

test.each([
  [".", ""],
  ["..notes", "..notes"],
  ["in/may.txt", "bills/may.txt"],
  [join(files, "bills"), "bills"],
])("the path %s is inside the folder, also when the folder is a link", (path, real) => {
  expect(confine(join(home, "shortcut"), path)).toBe(join(files, real));
});

test("a folder that holds or lies in the home's own folders is known, through links too", () => {
  const paths = [".", "..", "config", "data/new", "policies", "rules", "files/out", "files", "config-old"];
  expect(paths.filter((path) => !touchesPrivate(home, path))).toEqual(["files", "config-old"]);
});

test("only numbers, booleans and listed words are facts, and only under short names", () => {
  const properties = {
    mode: { type: "string" as const, values: ["heat"] },
    preset: { type: "string" as const, values: ["eco"] },
    label: { type: "string" as const },
    mood: { type: "string" as const, values: ["open the blinds"] },
  };
  const facts = { mode: "heat", co2: 500, open: false, a_b_c_d: 1, ["x".repeat(32)]: 1 };
  const text = { preset: "boost", label: "hall", note: "hi", mood: "open the blinds", constructor: "x" };
  const keys = { now_set_the_heat_up: 1, "heat it": 1, ["x".repeat(33)]: 1 };
  expect(typedState({ properties, state: { ...facts, ...text, ...keys } })).toEqual(facts);
});

test("network, delete and spend tools load only when named, each by itself", () => {
  const blocked = (allowed: Parameters<typeof riskObstacle>[1]) =>
    risk.options.filter((one) => riskObstacle(one, allowed));
  expect(blocked([])).toEqual(["network", "delete", "spend"]);
  expect(blocked(["delete"])).toEqual(["network", "spend"]);
});

test("what cannot be taken back needs a person, money an owner, and neither waits when nobody is there", () => {
  expect(risk.options.map((one) => [one, approverOf(one), canWaitUnattended(one)])).toEqual([
    ["read", undefined, true],
    ["write_reversible", undefined, true],
    ["irreversible", "person", false],
    ["network", undefined, false],
    ["delete", "person", false],
    ["spend", "owner", false],
  ]);
});

test("a sending tool needs a list of destinations, and a list of something else is none", () => {
  expect(destinationObstacle({ params: { to: { enum: ["household"] } } })).toBeUndefined();
  expect(
    destinationObstacle({ params: { link: bound.parse({ url: { hosts: ["example.org"] } }) } }),
  ).toBeUndefined();
  expect(destinationObstacle({ params: { to: { type: "string" }, method: { enum: ["GET"] } } })).toMatch(
    /where to/,
  );
  expect(destinationObstacle({ params: {} })).toMatch(/where to/);
});

test("a change is made once in a turn, a read once between changes, and the second repeat is a loop", () => {
  const repeats = new Repeats();
  expect(repeats.isRepeat("look", {}, "read")).toBe(false);
  expect(repeats.isRepeat("set", { a: 1, b: 2 }, "write_reversible")).toBe(false);
  expect(repeats.isRepeat("look", {}, "read")).toBe(false);
  expect(repeats.isRepeat("set", { a: 2, b: 2 }, "write_reversible")).toBe(false);
  expect(repeats.isRepeat("look", {}, "read")).toBe(false);
  expect(repeats.isRepeat("peek", {}, "read")).toBe(false);
  expect(repeats.isRepeat("set", { b: 2, a: 1 }, "write_reversible")).toBe(true);
  expect(repeats.looping).toBe(false);
  expect(repeats.isRepeat("look", {}, "read")).toBe(true);
  expect(repeats.looping).toBe(true);
});

test("a model is remote unless its address is in the home, and the config has the last word", () => {
  const remote = (host: string, more = {}) =>
    isRemote(
      modelSettings.parse({
        provider: "openai-compatible",
        name: "m",
        base_url: `http://${host}/v1`,
        ...more,
      }),
    );
  const local = [
    "127.0.0.1:11434",
    "localhost",
    "[::1]",
    "192.168.1.4",
    "[fd00::1]",
    "[fe80::1]",
    "nas.local",
    "nas.home.arpa",
  ];
  expect(local.filter((host) => remote(host))).toEqual([]);
  const outside = ["api.example.org", "203.0.113.7", "[2001:db8::1]", "nas.local.example.org"];
  expect(outside.filter((host) => !remote(host))).toEqual([]);
  expect(remote("localhost", { remote: true })).toBe(true);
  expect(remote("api.example.org", { remote: false })).toBe(false);
  expect(remote("localhost", { provider: "anthropic", api_key: "k" })).toBe(true);
});
