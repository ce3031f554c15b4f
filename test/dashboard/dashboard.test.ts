import { readFileSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { wireDashboard } from "../../src/wiring/dashboard.js";
import { firstPolicy } from "../../src/wiring/first-policy.js";
import { wirePlanner } from "../../src/wiring/planner.js";
import type { Service } from "../../src/wiring/service.js";
import { holiday, LOUNGE, lounge, RoomHouse, type RoomOptions, STUDY } from "../climate/support.js";
import { fakeBroker } from "../connectors/fakes/network.js";
import { tariff } from "../planner/home.js";
import { OWNER, verdict } from "../support/house.js";

type Broker = Awaited<ReturnType<typeof fakeBroker>>;
const until = (holds: () => unknown) =>
  vi.waitFor(() => expect(holds()).toBeTruthy(), { timeout: 20_000, interval: 5 });
const FIRST_POLICY = Object.assign({}, ...Object.values(firstPolicy()).map((text) => parse(text).actions));

/** A home under the policy that `init` writes, on a real broker. */
async function begin({ broker: given, config, actions, ...options }: RoomOptions & { broker?: Broker } = {}) {
  const broker = given ?? (await fakeBroker());
  let service: Service = {};
  const house: RoomHouse = new RoomHouse({
    ...options,
    actions: { ...FIRST_POLICY, ...actions },
    config: { mqtt: broker.config, show_in_home_assistant: true, ...config },
    wire: async (core) => {
      const planner = await wirePlanner(core);
      service = wireDashboard(core, { climate: house.climate, planner });
      return [planner, service];
    },
  });
  const on = (topic: string) => broker.heard.filter((message) => message.topic === topic);
  const latest = (topic: string) => on(topic).at(-1)?.text;
  /** Waits until the home has claimed an id, and listened for a rival. */
  const arriving = async (start: () => Promise<unknown>, isClaim = (_topic: string) => true) => {
    const claims = () =>
      broker.heard.filter(({ topic }) => topic.endsWith("/claim") && isClaim(topic)).length;
    const before = claims();
    await start();
    await until(() => claims() > before);
    await house.advance("2s");
  };
  /** A newcomer's claim is answered, which shows that all before it has been read and all since has been sent. */
  const sync = async () => {
    const config = () => on("homeassistant/device/hearthgate/config").length;
    const marker = crypto.randomUUID();
    await until(() => config() > 0);
    const claims = on("hearthgate/claim").length;
    broker.publish("hearthgate/claim", { run: marker, since: Number.MAX_VALUE, topics: [] });
    await until(() => on("hearthgate/claim").length > claims);
    const claimedAt = broker.heard.lastIndexOf(on("hearthgate/claim").at(-1) as never);
    await until(() => broker.heard.slice(claimedAt).some(({ topic }) => topic === "hearthgate/availability"));
  };
  const send = async (...commands: [path: string, text: string][]) => {
    for (const [path, text] of commands) broker.publish(`hearthgate/${path}`, text);
    await sync();
    await house.advance("1s");
    await sync();
  };
  await arriving(
    () => house.start(),
    (topic) => !given || !on("hearthgate/availability").length || topic !== "hearthgate/claim",
  );
  await sync();
  return {
    ...{ broker, house, on, latest, send, sync, arriving },
    service: () => service,
    set: (setpoint: number) => send(["room/lounge/setpoint", String(setpoint)]),
    state: (path = "room/lounge/") => JSON.parse(latest(`hearthgate/${path}state`) ?? ""),
    entities: (name: string) => JSON.parse(latest(`homeassistant/device/${name}/config`) ?? "").components,
    asked: () => house.view.activity({ sourceKind: "home_assistant" }),
  };
}

describe("a room's thermostat", () => {
  test("sets the room at once in a new home, as Home Assistant, and one undo takes a run of changes back", async () => {
    const { house, set, state, asked } = await begin();
    expect(state()).toMatchObject({ setpoint: 20, temperature: 18.5, mode: "heat", action: "heating" });
    await set(21);
    await set(22.5);
    expect([house.valves(), state().setpoint, state().details.set_by]).toEqual([
      [22.5, 22.5],
      22.5,
      "Home Assistant",
    ]);
    expect(verdict(await house.undo(asked()[0] as { id: string }))).toBe("executed/ok");
    expect(house.target()).toBe("20 week");
  });

  test("offers only what its bounds and its valves' allow, and says why it refuses more", async () => {
    const devices = { right: { params: { setpoint: { min: 19, max: 27 } } } };
    const { house, set, state, entities } = await begin({
      actions: { "thermostat.set": { ...FIRST_POLICY["thermostat.set"], devices } },
    });
    expect(entities("hearthgate-room-lounge").target).toMatchObject({ min_temp: 19, max_temp: 26 });
    await set(27);
    const first = state();
    expect([house.target(), first.setpoint]).toEqual(["20 week", 20]);
    expect(first.details.refused).toContain("up to 26");
    expect(state("").last_request).toContain("outside the limits");
    // Each refusal changes the entity, or the card would go on showing what was dialled.
    await set(27);
    expect(state()).not.toEqual(first);
    await set(21);
    expect(state().details.refused).toBeNull();
  });

  test("makes one request of a drag with a mode, and none of a repeat or of nonsense", async () => {
    const { house, send, set, asked } = await begin();
    await send(["room/lounge/mode", "off"]);
    const drag = [20.5, 21, 21.5].map((degrees): [string, string] => ["room/lounge/setpoint", `${degrees}`]);
    await send(["room/lounge/mode", "heat"], ...drag);
    await set(21.5);
    await send(["room/lounge/mode", "heat"]);
    for (const text of ["NaN", "1e1", "0x15", " ", "{}"]) await send(["room/lounge/setpoint", text]);
    expect(asked().map(({ params }) => params)).toEqual([{ mode: "heat", setpoint: 21.5 }, { mode: "off" }]);
    await send(["room/lounge/resume", "PRESS"]);
    expect(house.target()).toBe("20 week");
  });

  test("slows a flood, and still ends at its last value", async () => {
    const { house, set, asked } = await begin();
    for (let step = 0; step < 10; step++) await set(15 + step);
    expect(asked()).toHaveLength(6);
    await house.advance("1m");
    expect([asked().length, house.room().setpoint]).toEqual([7, 24]);
  });

  test("gives way to a person for the hold, and to an open window always", async () => {
    const { house, set, state } = await begin();
    await house.ask(lounge({ setpoint: 23 }));
    await set(18);
    expect([house.target(), state().details.refused]).toEqual([
      "23 person",
      expect.stringContaining("owner"),
    ]);
    await house.advance("1h");
    await set(18);
    expect([house.target(), house.valves()]).toEqual(["18 override", [18, 18]]);
    await house.report("window", { open: true });
    await house.advance("2h");
    await set(22);
    expect([house.target(), state().details.refused]).toEqual([
      "10 window",
      expect.stringContaining("window"),
    ]);
  });

  test("raises a card only where the policy wants a person", async () => {
    const sources = { home_assistant: { tier: 3 } };
    const { house, set, state, asked } = await begin({
      actions: { "room.set": { ...FIRST_POLICY["room.set"], sources } },
    });
    await house.controls.engage(OWNER);
    await set(21);
    expect([asked().map(verdict), house.view.approvals()]).toEqual([["denied/kill_switch"], []]);
    await house.controls.release(OWNER);
    await set(21);
    expect([state("").waiting, state().details.refused]).toEqual([1, expect.stringContaining("approval")]);
  });

  test("speaks °F in a home that does, and every degree on offer comes back as it was set", async () => {
    const { house, set, state, entities } = await begin({ config: { temperature_unit: "fahrenheit" } });
    const limits = { temperature_unit: "F", temp_step: 1, min_temp: 50, max_temp: 78 };
    expect(entities("hearthgate-room-lounge").target).toMatchObject(limits);
    for (const degrees of [50, 69, 70, 71, 78]) {
      await set(degrees);
      expect(state().setpoint).toBe(degrees);
    }
    expect(house.room().setpoint).toBe(25.5);
  });
});

test("a holiday is started, given its length and ended, but one to come is never cancelled", async () => {
  const { house, send, state } = await begin();
  await send(["holiday/running", "ON"]);
  expect([house.target(), state("holiday/")]).toMatchObject(["16 holiday", { running: true, days: 30 }]);
  await send(["holiday/days", "3"]);
  expect(state("holiday/")).toMatchObject({ days: 3, ends: "2031-01-16T23:00:00.000Z" });
  await send(["holiday/running", "OFF"]);
  expect([house.target(), state("holiday/")]).toMatchObject(["20 week", { running: false, ends: null }]);

  await house.ask(holiday({ from: "2031-02-01", until: "2031-02-08" }));
  await send(["holiday/running", "OFF"]);
  expect(house.status.holiday).toMatchObject({ running: false });
});

test("it shows the price, and follows it", async () => {
  const { house, state, sync, entities } = await begin({
    config: { energy: { currency: "GBP", import_price: tariff(0.3, ["12:15", "13:00", 0.1]) } },
  });
  expect(entities("hearthgate-energy").price.unit_of_measurement).toBe("GBP/kWh");
  expect(state("energy/")).toMatchObject({ price: 0.3, plan: "No change is planned", saving: null });
  await house.advance("16m");
  await sync();
  expect(state("energy/").price).toBe(0.1);
});

test("its buttons stop the house and pause the agents, and no message loosens anything", async () => {
  const { house, send, state, on, broker } = await begin();
  await house.agent().submit({ action: "garage.open", params: {} });
  await send(["engage", "PRESS"], ["pause", "PRESS"]);
  const topics = [...broker.subscribed].filter((topic) => topic.startsWith("hearthgate/"));
  for (const word of ["PRESS", "OFF", "RELEASE", "false", "0"])
    await send(...topics.map((topic): [string, string] => [topic.slice("hearthgate/".length), word]));
  expect(state("")).toMatchObject({ status: "stopped", engaged: true, paused: true, waiting: 1 });
  await house.stop();
  await until(() => on("hearthgate/availability").at(-1)?.text === "offline");
});

describe("on the broker", () => {
  test("a retained command is never obeyed, at a start or a reconnect, and all is announced again", async () => {
    const broker = await fakeBroker();
    for (const [path, text] of [
      ["engage", "PRESS"],
      ["room/lounge/setpoint", "25"],
      ["holiday/running", "ON"],
    ])
      broker.publish(`hearthgate/${path}`, text, true);
    const { house, send, asked, on } = await begin({ broker });
    const announced = () => on("homeassistant/device/hearthgate-room-lounge/config").length;
    const before = announced();
    await broker.drop();
    await broker.restore();
    await vi.waitFor(
      async () => {
        await house.advance("1s");
        expect(announced()).toBeGreaterThan(before);
      },
      { timeout: 20_000 },
    );
    await send();
    expect([asked(), house.view.killSwitch().engaged]).toEqual([[], false]);
  });

  test.for([
    ["Home Assistant's birth", "homeassistant/status", "online"],
    ["the late last will of a dead connection", "hearthgate/availability", "offline"],
  ] as const)("%s is answered", async ([_name, topic, text]) => {
    const { broker, on, latest } = await begin();
    const before = on("hearthgate/availability").length;
    broker.publish(topic, text);
    await until(() => on("hearthgate/availability").length > before);
    expect(latest("hearthgate/availability")).toBe("online");
  });

  test("a room that has left the config is taken away, and so is everything once it is not to be shown", async () => {
    const name = "Ann's {{ room }} #1/+";
    const { house, broker, latest, arriving, sync, service } = await begin({
      rooms: { lounge: LOUNGE, study: { ...STUDY, name } },
    });
    const study = "homeassistant/device/hearthgate-room-study/config";
    expect(JSON.parse(latest(study) ?? "").device.name).toBe(name);
    const config = JSON.parse(readFileSync(`${house.directory}/config/hearthgate.yaml`, "utf8"));
    house.write("config/hearthgate.yaml", { ...config, rooms: { lounge: LOUNGE, office: STUDY } });
    await arriving(() => house.restart());
    await sync();
    expect([latest(study), latest("hearthgate/room/study/state")]).toEqual(["", ""]);

    await service().handOver?.({ ...house.core.settings, show_in_home_assistant: undefined });
    await until(() => broker.heard.every(({ topic, retain }) => !retain || latest(topic) === ""));
  });

  test("a second home takes an id of its own and keeps it, so that no command reaches both", async () => {
    const first = await begin();
    const { broker } = first;
    const second = await begin({ broker });
    const others = () =>
      new Set(
        broker.heard.flatMap(({ topic }) => /^(hearthgate_\w+)\/room\/lounge\/state$/.exec(topic)?.[1] ?? []),
      );
    await until(() => others().size === 1);
    await first.set(22);
    await second.house.advance("1s");
    expect([first.house.room().setpoint, second.house.room().setpoint]).toEqual([22, 20]);

    const [id] = others();
    await second.arriving(() => second.house.restart());
    await until(() => second.latest(`${id}/availability`) === "online");
    expect([others().size, first.latest("hearthgate/availability")]).toEqual([1, "online"]);
  });
});
