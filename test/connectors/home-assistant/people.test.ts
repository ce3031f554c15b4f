import { expect, test } from "vitest";
import { listHomeAssistant } from "../../../connectors/home-assistant/list.js";
import type { DeviceChange } from "../../../src/model/device.js";
import { explain } from "../../../src/rules/explain.js";
import { liveHouse } from "../live-house.js";
import { begin, configOf, HALL } from "./begin.js";
import { context, entity, fakeHomeAssistant, thermostat } from "./fake.js";

test.each(["person.guest", "device_tracker.phone"])("%s is present only at home", async (id) => {
  const { server, bench } = await begin({ kind: "sensor", entities: { present: id, zone: id } }, [
    entity(id, "home"),
  ]);
  expect(bench.state).toEqual({ present: true, zone: "home" });
  for (const [zone, present] of [
    ["Work", false],
    ["home", true],
    ["not_home", false],
    ["home", true],
    ["42", false],
  ] as const) {
    server.set(id, zone);
    await bench.until(() => bench.state.present === present);
  }
  server.set(id, "unknown");
  await bench.until(() => bench.reports.at(-1)?.unknown?.includes("present"));
});

test("people and trackers are listed, also with no state and as diagnostics", async () => {
  const server = await fakeHomeAssistant(
    entity("person.guest", "unknown"),
    entity("device_tracker.phone", "Work"),
  );
  server.registries = { entity: [{ entity_id: "device_tracker.phone", entity_category: "diagnostic" }] };
  const found = await listHomeAssistant(server.settings, new AbortController().signal);
  expect(found.map(({ entry }) => entry)).toEqual(
    ["person.guest", "device_tracker.phone"].map((present) => ({
      kind: "sensor",
      connector: "home_assistant",
      entities: { present },
      readings: { present: "boolean" },
    })),
  );
});

async function watchedHall() {
  const guest = entity("person.guest", "home", { user_id: "guest", friendly_name: "The\nguest" });
  const server = await fakeHomeAssistant(thermostat(), guest);
  const { core, until } = await liveHouse(configOf(server.settings, HALL));
  const change = async (cause: ReturnType<typeof context>) => {
    const heard = new Promise<DeviceChange>((resolve) => core.events.on("device.changed", resolve));
    server.set("climate.hall", undefined, { temperature: 22 }, cause);
    const { outside } = await heard;
    await until(() => core.audit.query({ kind: "outside_change" }).length > 0);
    const records = { ...core, timeZone: "UTC", devices: core.home.devices() };
    return {
      outside,
      row: core.audit.query({ kind: "outside_change" })[0]?.data,
      isHeld: core.view.holds("subject").length > 0,
      why: explain(records, "subject").sentences.join(" "),
    };
  };
  return { server, change };
}

test("a user's change holds, and names their person", async () => {
  const { change } = await watchedHall();
  expect(await change(context("guest"))).toMatchObject({
    outside: { origin: "person", user: "The guest" },
    row: { by: "person", user: "The guest" },
    isHeld: true,
    why: expect.stringContaining("by The guest in Home Assistant"),
  });
});

test.each([
  ["a user who is no person entity", "other"],
  ["nobody", null],
])("a change by %s holds, with no name", async (_, id) => {
  const { outside, isHeld } = await (await watchedHall()).change(context(id));
  expect([outside?.origin, outside?.user, isHeld]).toEqual(["person", undefined, true]);
});

const BY_AUTOMATION = {
  outside: { origin: "automation" },
  row: { by: "automation" },
  isHeld: false,
  why: expect.stringContaining("by an automation in Home Assistant"),
};

test("a change by an automation that an event set off starts no hold", async () => {
  const { change } = await watchedHall();
  expect(await change({ ...context(), parent_id: "event" })).toMatchObject(BY_AUTOMATION);
});

test("an automation that a time set off is known by its own entity, also while it runs again", async () => {
  const { server, change } = await watchedHall();
  const run = context();
  server.set("automation.night", "on", { current: 1 }, run);
  server.set("automation.night", "on", { current: 2 });
  expect(await change(run)).toMatchObject(BY_AUTOMATION);
});
