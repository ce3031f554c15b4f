import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { exposition } from "../../src/server/metrics/format.js";
import { OWNER, plug } from "../support/house.js";
import type { HttpClient } from "./clients.js";
import { lamp, servedHouse, setpoint } from "./served-house.js";

const LABEL = String.raw`[a-z_]+="(?:[^"\\\n]|\\["\\n])*"`;
const SAMPLE = new RegExp(String.raw`^(([a-z_]+)(?:\{${LABEL}(?:,${LABEL})*\})?) (-?[\d.]+(?:e[+-]\d+)?)$`);

/** Reads a scrape by the rules of the text format: families in one piece, typed first, and no series twice. */
async function scrape(client: HttpClient) {
  const response = await client.send("GET", "/metrics");
  expect(response.headers.get("content-type")).toMatch(/^text\/plain; version=0\.0\.4/);
  const text = await response.text();
  expect(text).toMatch(/^# HELP .*\n$/s);
  const series: Record<string, number> = {};
  const families: string[] = [];
  for (const block of text.split(/^# HELP /m).slice(1)) {
    const [help = "", type = "", ...samples] = block.trimEnd().split("\n");
    const [family = ""] = help.split(" ");
    expect(type).toMatch(
      new RegExp(`^# TYPE ${family} ${family.endsWith("_total") ? "counter" : "(gauge|histogram)"}$`),
    );
    expect(families).not.toContain(family);
    families.push(family);
    for (const line of samples) {
      const [, key = "", name = "", value] = SAMPLE.exec(line) ?? expect.fail(line);
      expect(type.endsWith("histogram") ? name.replace(/_(bucket|sum|count)$/, "") : name).toBe(family);
      expect(Object.keys(series)).not.toContain(key);
      series[key] = Number(value);
    }
  }
  return { series, families };
}

const results = (source: string, outcome: string, reason: string) =>
  `hearthgate_results_total{source="${source}",outcome="${outcome}",reason="${reason}"}`;

test("metrics follow the house, and only the household reads them", async () => {
  const { inner: house, ...served } = await servedHouse();
  await house.rule().submit(plug("heater", true, { for: "1h" }));
  await house.agent().submit(setpoint(99));
  await house.agent().submit({ action: "door.unlock", params: {} });
  house.device("heater").leave();
  await house.controls.engage(OWNER);
  await served.socket(served.owner);
  expect(await served.stranger.status("GET", "/metrics")).toBe(401);
  expect(await served.as("agent").status("GET", "/metrics")).toBe(403);

  const { series } = await scrape(served.as("viewer"));
  expect(series).toMatchObject({
    hearthgate_healthy: 1,
    hearthgate_kill_switch_engaged: 1,
    hearthgate_approvals_waiting: 1,
    hearthgate_leases_owed: 1,
    hearthgate_sockets: 1,
    [results("rule", "executed", "ok")]: 1,
    [results("agent", "denied", "bounds")]: 1,
    'hearthgate_notices_total{event="approval"}': 1,
    'hearthgate_notices_total{event="storage"}': 0,
    'hearthgate_refusals_total{fault="unauthorized"}': 1,
    'hearthgate_refusals_total{fault="forbidden"}': 1,
    'hearthgate_device_available{device="heater",kind="plug"}': 0,
    'hearthgate_device_value{device="living_room",property="temperature"}': 18.5,
    'hearthgate_device_value{device="window",property="open"}': 0,
  });
  expect(Object.keys(series).filter((key) => key.includes('value{device="heater"'))).toEqual([]);
});

test("an undo, even one that fails first, does not count its action again", async () => {
  const { inner: house, owner } = await servedHouse();
  const { id } = await house.rule().submit(lamp(true));
  house.device("lamp").respond = () => ({ status: "refused", detail: "No." });
  await house.controls.undo(OWNER, id);
  house.device("lamp").respond = (params) => params;
  await house.controls.undo(OWNER, id);
  expect((await scrape(owner)).series).toMatchObject({
    [results("rule", "executed", "ok")]: 1,
    [results("person", "failed", "connector_error")]: 1,
    [results("person", "executed", "ok")]: 1,
  });
});

test("the time to a confirmation goes into every bucket that holds it", async () => {
  const { inner: house, owner } = await servedHouse();
  house.device("lamp").respond = () => undefined;
  const slow = house.rule().submit(lamp(true));
  await house.advance("2s");
  house.device("lamp").report({ on: true });
  await Promise.all([slow, house.rule().submit(setpoint(21))]);
  expect((await scrape(owner)).series).toMatchObject({
    'hearthgate_confirmation_seconds_bucket{le="1"}': 1,
    'hearthgate_confirmation_seconds_bucket{le="2.5"}': 2,
    'hearthgate_confirmation_seconds_bucket{le="+Inf"}': 2,
    hearthgate_confirmation_seconds_sum: 2,
    hearthgate_confirmation_seconds_count: 2,
  });
});

test("a label stays text, whatever it holds", () => {
  const samples = [[{ property: 'a"} 1\nforged\\' }, 2]] as const;
  expect(exposition([{ name: "x", type: "gauge", help: "X.", samples }])).toBe(
    '# HELP x X.\n# TYPE x gauge\nx{property="a\\"} 1\\nforged\\\\"} 2\n',
  );
});

test("the manual names every metric, and no other", async () => {
  const { families } = await scrape((await servedHouse()).owner);
  const named = readFileSync("docs/metrics.md", "utf8").match(/\b(hearthgate|process)_\w+/g);
  expect([...new Set(named)].sort()).toEqual(families.sort());
});
