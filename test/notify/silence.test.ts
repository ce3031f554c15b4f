import { expect, onTestFinished, test } from "vitest";
import { systemClock } from "../../src/model/clock.js";
import type { Connector } from "../../src/model/connector.js";
import { HOUR_MS } from "../../src/model/duration.js";
import type { ChannelStatus } from "../../src/model/notice.js";
import { wireConnectors } from "../../src/wiring/connectors.js";
import { wireLiveness } from "../../src/wiring/liveness.js";
import { silentLog } from "../../src/wiring/log.js";
import { wirePlanner } from "../../src/wiring/planner.js";
import { wireRules } from "../../src/wiring/rules.js";
import { settings } from "../../src/wiring/settings.js";
import { roomHouse, STUDY } from "../climate/support.js";
import { lamp, servedHouse } from "../server/served-house.js";
import { plug, scratchFolder } from "../support/house.js";
import { freePort } from "../support/ports.mjs";
import { receiver } from "./receiver.js";

const SECRET = "5bf66975-d4c7-4bf5-bcc8-b8d8a82ea278";

async function watchedHouse(config: Record<string, unknown> = {}, links: Pick<Connector, "lostLinks"> = {}) {
  const served = await servedHouse({ config, wire: (core) => [wireLiveness(core, links)] });
  const house = served.inner;
  const channels = async (): Promise<ChannelStatus[]> =>
    (await served.owner.call("GET", "/v1/snapshot")).channels;
  return {
    served,
    house,
    faults: async () => (await channels()).flatMap(({ fault }) => fault?.why ?? []),
    outages: () => house.notices.filter(({ event }) => event === "outage").map(({ message }) => message),
  };
}

async function beatingHouse() {
  const monitor = await receiver();
  const parts = await watchedHouse({ heartbeat: { url: `${monitor.url}/api/push/${SECRET}?status=up` } });
  await parts.house.advance("15s");
  await monitor.gets(1);
  return { ...parts, monitor };
}

test("the heartbeat is a GET each minute, under the kill switch too, and its URL is a secret", async () => {
  const { served, house, monitor } = await beatingHouse();
  await served.owner.call("PUT", "/v1/kill-switch", { engaged: true });
  expect(house.view.killSwitch().engaged).toBe(true);
  await house.advance("1m");
  await monitor.gets(2);
  expect(monitor.requests[1]).toMatchObject({ method: "GET", path: `/api/push/${SECRET}?status=up` });
  expect(house.core.scrub(`at ${house.core.settings.heartbeat?.url}`)).toBe("at [hidden]");
});

test("it stops while the database cannot be written or no device answers, and says why", async () => {
  const { house, monitor, faults } = await beatingHouse();
  house.failWrites();
  await house.advance("1m");
  expect(await faults()).toEqual([expect.stringContaining("held back. The database cannot be written")]);
  house.failWrites(false);
  const [first, ...others] = [...house.devices.values()];
  for (const device of [first, ...others]) device?.leave();
  await house.advance("1m");
  expect(await faults()).toEqual(["it is held back. No device can be reached"]);
  expect(monitor.requests).toHaveLength(1);
  first?.report();
  await house.advance("1m");
  await monitor.gets(2);
  await expect.poll(faults).toEqual([]);
});

test("it stops while a broker or Home Assistant is away, though other devices answer", async () => {
  const away = `127.0.0.1:${await freePort()}`;
  const linked = settings.parse({
    timezone: "UTC",
    mqtt: { url: `mqtt://${away}` },
    home_assistant: { url: `http://${away}`, token: "a-token" },
    devices: {
      hall: { kind: "sensor", connector: "mqtt", state_topic: "hall" },
      fan: { kind: "plug", connector: "home_assistant", entity: "switch.fan" },
    },
  });
  const connector = await wireConnectors({
    directory: scratchFolder(),
    settings: linked,
    clock: systemClock,
    log: silentLog,
  });
  onTestFinished(() => connector.stop());
  await connector.start({ report() {}, reachable() {}, lost() {}, describe() {} });
  await expect
    .poll(() => connector.lostLinks?.().sort())
    .toEqual(["Home Assistant is away", `The broker at ${away} is away`]);

  const monitor = await receiver();
  const { house, faults } = await watchedHouse({ heartbeat: { url: monitor.url } }, connector);
  await house.advance("15s");
  expect([await faults(), monitor.requests]).toEqual([[expect.stringContaining("is away")], []]);
});

test.each([
  [404, '{"ok":false,"msg":"Monitor not found or not active."}', "it answered 404"],
  [200, "OK (not found)", 'it answered "not found"'],
  [302, "", "it answered 302, a redirect, which is not followed. Write the final address in the config"],
])("a monitor's %i %s is a fault, which does not show the URL", async (status, answer, why) => {
  const monitor = Object.assign(await receiver(status), { answer });
  const { house, faults } = await watchedHouse({ heartbeat: { url: `${monitor.url}/${SECRET}` } });
  await house.advance("15s");
  await expect.poll(faults).toEqual([why]);
  expect(monitor.requests).toHaveLength(1);
  expect(JSON.stringify(house.logged)).toContain("The heartbeat does not reach");
  expect(JSON.stringify(house.logged)).not.toContain(SECRET);
});

test("after a crash, one notice says for how long, and what was left running", async () => {
  const { house, outages } = await watchedHouse();
  await house.owner.submit(lamp(true, { for: "30m" }));
  await house.advance("10m");
  await house.restart({ after: "3h" });
  await house.advance("10m");
  await house.restart({ clean: true, after: "1m" });
  await house.advance("10m");
  expect(outages()).toEqual([
    expect.stringMatching(
      /^Hearthgate was not running for about 3 hours, from 12:10 to 15:10. It ended without warning.* Left running: lamp: on, for \w+, due to end at 12:30\./i,
    ),
  ]);
});

test("a crash that is over at once is told with one time", async () => {
  const { house, outages } = await watchedHouse();
  await house.advance("1m");
  await house.restart({ after: "5s" });
  await house.advance("6m");
  expect(outages()).toEqual([expect.stringContaining("for under a minute, at 12:01.")]);
});

test("what a room or a standing rule left running has no end time, since that was only a renewal", async () => {
  const house = await roomHouse({
    rooms: { study: STUDY },
    files: { "rules/a.yaml": [{ id: "warm", while: "true", then: [plug("boiler", true)] }] },
    wire: async (core, { rules }) => [
      wireRules(core, rules, {
        planner: await wirePlanner(core),
        agent: () => expect.fail("No rule asks it."),
      }),
      wireLiveness(core, {}),
    ],
  });
  await house.advance("2m");
  await house.restart({ after: "3h" });
  const { message } = house.notices.find(({ event }) => event === "outage") ?? {};
  expect(message).toContain("Heater: on, for the room controller");
  expect(message).toContain("Boiler: on, for the rule “warm”");
  expect(message).not.toContain("due to end");
});

test("a first start is no outage, and a long stop is one, in which what it put back did not run", async () => {
  const { house, outages } = await watchedHouse();
  await house.owner.submit(lamp(true, { for: "30m" }));
  await house.advance("10m");
  await house.restart({ clean: true, after: "2d" });
  expect(outages()).toEqual([expect.stringMatching(/for about 2 days.* It had been stopped. No boost/)]);
});

test("a machine that boots with an old time waits for the true one, across a reload too", async () => {
  const { house, outages } = await watchedHouse();
  await house.restart({ after: -HOUR_MS });
  await house.advance("1m");
  await house.restart({ clean: true });
  expect(outages()).toEqual([]);
  house.clock.step(7 * HOUR_MS);
  await house.advance("10m");
  expect(outages()).toEqual([expect.stringContaining("for about 6 hours,")]);
});

test("if the true time never comes it says so, and a second crash does not keep it quiet", async () => {
  const { house, outages } = await watchedHouse();
  await house.restart({ after: -HOUR_MS });
  await house.advance("5m");
  expect(outages()).toEqual([expect.stringContaining("cannot say for how long")]);
  await house.restart();
  await house.restart();
  expect(outages()).toHaveLength(2);
});

test("a channel that refuses shows to people, across a restart, until a test gets through", async () => {
  const hook = await receiver(401);
  const { served, house, faults } = await watchedHouse({ notify: [{ webhook: `${hook.url}/${SECRET}` }] });
  house.core.notify({ event: "message", title: "Home", message: "Hello" });
  await expect.poll(faults).toEqual(["it answered 401"]);
  await house.restart({ clean: true });
  expect(await faults()).toEqual(["it answered 401"]);
  expect((await served.as("agent").call("GET", "/v1/snapshot")).channels).toEqual([]);
  expect(await served.as("viewer").status("POST", "/v1/notices/test")).toBe(403);
  hook.status = 200;
  expect(await served.owner.call("POST", "/v1/notices/test")).toMatchObject({
    channels: [{ kind: "notices", name: `the webhook at ${new URL(hook.url).host}` }],
  });
  expect(await faults()).toEqual([]);
});

test("a channel that is only down shows after its third try", async () => {
  const hook = await receiver(503);
  const { house, faults } = await watchedHouse({ notify: [{ webhook: hook.url }] });
  house.core.notify({ event: "message", title: "Home", message: "Hello" });
  await hook.gets(1);
  expect(await faults()).toEqual([]);
  await expect.poll(() => house.advance("1s").then(faults)).toEqual(["it answered 503"]);
});
