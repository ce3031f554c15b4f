import {
  Client,
  StreamableHTTPClientTransport,
  type VersionNegotiationMode,
} from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import type { Role } from "../../../src/model/source.js";
import { gatewayHouse } from "../../gateways/house.js";
import { type HouseOptions, thermostatPolicy } from "../../support/house.js";

async function setUp(
  options: HouseOptions = {},
  role: Role = "agent",
  mode: VersionNegotiationMode = { pin: "2026-07-28" },
) {
  const house = await gatewayHouse(options);
  const headers = { authorization: `Bearer ${house.as(role).token}` };
  /** The status of each POST that has been answered. */
  const answered: number[] = [];
  const noting: typeof fetch = async (url, init) => {
    const response = await fetch(url, init);
    if (init?.method === "POST") answered.push(response.status);
    return response;
  };
  const client = new Client({ name: "desktop", version: "1" }, { versionNegotiation: { mode } });
  onTestFinished(() => client.close());
  await client.connect(
    new StreamableHTTPClientTransport(new URL(`${house.url}/mcp`), {
      requestInit: { headers },
      fetch: noting,
    }),
  );
  const call = async (name: string, values: Record<string, unknown> = {}, signal?: AbortSignal) => {
    const { content, isError } = await client.callTool({ name, arguments: values }, { signal });
    return { isError, ...JSON.parse((content as [{ text: string }])[0].text) };
  };
  const heat = (setpoint: unknown, signal?: AbortSignal) =>
    call("thermostat_set", { device: "living_room", setpoint }, signal);
  return { house, client, answered, call, heat, thermostat: house.device("living_room") };
}

test.each([
  ["legacy", "legacy"],
  ["auto", "modern"],
] as const)(
  "the official client (%s) lists the agent's tools with today's bounds, reads the house and changes it",
  async (mode, era) => {
    const { house, client, call, heat, thermostat } = await setUp({}, "agent", mode);
    expect(client.getProtocolEra()).toBe(era);
    const described = async () =>
      (await client.listTools()).tools.find(({ name }) => name === "thermostat_set");
    expect((await described())?.description).toMatch(/17.*23/);
    expect(JSON.stringify(await call("home_read"))).toContain("18.5");
    expect(await heat(21)).toMatchObject({ isError: false, outcome: "executed" });
    expect(thermostat.received).toEqual([{ setpoint: 21 }]);

    house.reloadPolicy({
      "thermostat.set": { ...thermostatPolicy, params: { setpoint: { min: 18, max: 20 } } },
    });
    expect((await described())?.description).toMatch(/18.*20/);
  },
);

test("an outside agent reads its own past, calls off a plan, and stays trusted", async () => {
  const { call, heat } = await setUp();
  await call("thermostat_set", { device: "living_room", setpoint: 20, for: "1h" });
  expect((await call("activity_read", { by: "me" })).latest).toMatchObject([{ setpoint: 20 }]);
  const [{ id }] = (await call("plans_list")).plans;
  expect([await call("plan_cancel", { id }), await heat(21)]).toMatchObject([
    { outcome: "executed" },
    { outcome: "executed" },
  ]);
});

test("an argument that the tool does not declare reaches the door, and is refused there", async () => {
  const { call, heat, thermostat } = await setUp();
  const refused = { isError: true, outcome: "denied", reason: "bounds" };
  expect(await call("thermostat_set", { device: "living_room", setpoint: 21, boost: true })).toMatchObject(
    refused,
  );
  expect(await heat("70F")).toMatchObject(refused);
  expect(thermostat.received).toEqual([]);
});

test("three requests out of bounds cost a host its autonomy, and a restart does not give it back", async () => {
  const { house, heat, thermostat } = await setUp();
  for (const setpoint of [30, 31, 32]) await heat(setpoint);
  await house.stop();
  await house.start();
  expect(await heat(21)).toMatchObject({ isError: true, outcome: "proposed", reason: "trust" });
  await house.approve();
  expect(thermostat.received).toEqual([{ setpoint: 21 }]);
});

test("free text that a host reads turns its changes into proposals", async () => {
  const { call, heat } = await setUp({
    config: { agent: { files: "./files" } },
    files: { "files/note.txt": "Heat" },
  });
  expect(await call("file_read", { path: "note.txt" })).toMatchObject({ isError: false });
  expect(await heat(21)).toMatchObject({ outcome: "proposed", reason: "trust" });
});

test("with an owner's token it is still an agent that asks, and no tool approves or releases", async () => {
  const actions = { "thermostat.set": { ...thermostatPolicy, sources: { agent: { tier: 3 } } } };
  const { house, client, call, heat } = await setUp({ actions }, "owner");
  expect(await heat(21)).toMatchObject({ isError: true, outcome: "proposed", reason: "tier" });
  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect(names.filter((name) => /approv|release|kill/.test(name))).toEqual([]);
  await expect(call("approval_approve", { id: (await house.card()).id })).rejects.toThrow("There is no tool");
  await expect(call("thermostat_sett")).rejects.toThrow('Did you mean "thermostat_set"');
});

test("a rehearsal is no success, and under the kill switch only reads pass", async () => {
  const { house, call, heat, thermostat } = await setUp({
    actions: { "thermostat.set": { ...thermostatPolicy, dry_run: true } },
  });
  expect(await heat(21)).toMatchObject({ isError: true, outcome: "dry_run" });
  await house.engage();
  expect(await heat(21)).toMatchObject({ isError: true, reason: "kill_switch" });
  expect(await call("home_read")).toMatchObject({ isError: false });
  expect(thermostat.received).toEqual([]);
});

test.each(["legacy", "auto"] as const)(
  "a host (%s) that gives up on a slow change and repeats it gets the first answer, and it runs once",
  async (mode) => {
    const { house, answered, call, heat, thermostat } = await setUp({}, "agent", mode);
    thermostat.respond = () => undefined;
    const patience = new AbortController();
    const first = heat(21, patience.signal);
    await expect.poll(() => thermostat.received).toHaveLength(1);
    answered.length = 0;
    patience.abort();
    await expect(first).rejects.toThrow();
    // An older host says that it cancels. A newer one hangs up, which the daemon has seen by the end of another call.
    if (mode === "legacy") await expect.poll(() => answered).toEqual([202]);
    else await call("home_read");
    thermostat.report({ setpoint: 21 });
    await expect.poll(() => house.outcomes("thermostat.set")).toEqual(["executed"]);
    expect(await heat(21)).toMatchObject({ outcome: "executed", before: { setpoint: 19 } });
    expect(thermostat.received).toHaveLength(1);

    // That answer was heard, so the same call is now a new request.
    thermostat.respond = (params) => params;
    await heat(21);
    expect(thermostat.received).toHaveLength(2);
  },
);

test("/mcp takes no caller without a token, no viewer and no gateway", async () => {
  const house = await gatewayHouse();
  const ping = { jsonrpc: "2.0", id: 1, method: "ping" };
  expect((await fetch(`${house.url}/mcp`, { method: "POST", body: JSON.stringify(ping) })).status).toBe(401);
  for (const role of ["viewer", "gateway"] as const)
    expect((await house.as(role).fetch("POST", "/mcp", ping)).status).toBe(403);
});

test("slips of form are mended, and earn no strike", async () => {
  const { house, call, thermostat } = await setUp();
  const answer = await call("thermostat_set", { device: "Living Room", setpoint: "21", for: "half an hour" });
  expect([answer.outcome, thermostat.received]).toEqual(["executed", [{ setpoint: 21 }]]);
  expect(house.view.standings()).toEqual([]);
});

test("the cards of one job are a plan", async () => {
  const { house, call } = await setUp({ actions: { "plug.set": { tier: 3, params: { on: {} } } } });
  for (const device of ["lamp", "heater"]) await call("plug_set", { device, on: true });
  const [first, second] = house.view.approvals();
  expect([typeof first.plan, second.plan]).toEqual(["string", first.plan]);
});
