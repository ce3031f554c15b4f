// Each folder in test/fixtures is the data of one home, as the first release of that format left it, with what the
// daemon answered then. None is ever rewritten. `NEW_FIXTURE=1 npm test formats` adds the one for a new format.
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Access } from "../../src/server/access/access.js";
import { MIGRATIONS } from "../../src/store/migrations.js";
import { agentHouse, warm } from "../agent/house.js";
import { verified } from "../maintenance/commands.js";
import { GOAL_POLICIES, tariff } from "../planner/home.js";
import { GATEWAY, OWNER, plug, plugPolicy, setpoint, verdict, writeInto } from "../support/house.js";

type House = Awaited<ReturnType<typeof agentHouse>>;

const folderOf = (format: number) => join(import.meta.dirname, "../fixtures", `format-${format}`);
const lampOn = [{ action: "plug.set", device: "lamp", params: { on: true } }];
const HOME = {
  actions: {
    ...GOAL_POLICIES,
    "plug.set": { ...plugPolicy, hold: "1h" },
    call: { tier: 2, undo: "not_needed", dry_run: false, caps: [{ count: 1, per: "day" }] },
    order: { tier: 3, undo: "not_needed", dry_run: false },
    ring: { tier: 1, undo: "not_needed" },
  },
  rules: [
    { id: "airing", when: { device: "window", property: "co2", above: 1000 }, then: lampOn },
    { id: "evening", when: { cron: "0 18 * * *" }, then: lampOn },
  ],
  config: {
    energy: {
      import_price: tariff(0.4, ["02:00", "04:00", 0.1]),
      battery: { device: "battery", capacity_kwh: 10, max_charge_w: 5000 },
      daily_load_kwh: 12,
    },
  },
};

async function rules(house: House, name: string, input = {}) {
  return house.wired.rules.commands?.find((one) => one.name === name)?.run(input, OWNER, AbortSignal.any([]));
}

/** Leaves something of each kind open: an undo, a lease, a hold, a card, a permit, a cap, a pause and a goal. */
async function liveIn(house: House) {
  house.device("window").report({ co2: 1200 });
  await house.advance("1m");
  await rules(house, "rules.pause", { id: "evening" });
  await house.say([warm(20), ["note_write", { text: "The lamp is in the hall" }], "It is 20 °C now."]);
  await house.say([
    ["schedule_add", { at: "tomorrow 08:00", device: "living_room", params: { setpoint: 22 } }],
  ]);
  await house.owner.submit({ action: "goal.battery", params: { soc: 80, by: "tomorrow 06:00" } });
  await house.owner.submit(plug("heater", true, { for: "30m" }));
  await house.rule().submit(setpoint(21, { id: "raise" }));
  for (const action of ["call", "order", "ring"])
    await house.core.permits.decide(GATEWAY, { id: action, action, params: {} });
  const token = new Access(house.core).tokens.create({ name: "phone", role: "member" });
  await house.advance("1m");
  return token;
}

async function answersOf(house: House) {
  const { view, core } = house;
  const { conversations } = await house.command("agent.conversations");
  const answers = {
    activity: view.activity({ limit: 100 }),
    approvals: view.approvals(),
    leases: view.leases(),
    holds: view.holds(),
    rehearsals: view.rehearsals(),
    history: core.history.samples({ device: "window", property: "co2", fromMs: 0, toMs: house.clock.now() }),
    tokens: new Access(core).list(),
    rules: await rules(house, "rules.list"),
    oneOffs: await rules(house, "one_offs.list"),
    notes: await house.command("agent.notes"),
    conversation: await house.command("agent.conversation", { id: conversations.at(-1).id }),
  };
  return JSON.parse(JSON.stringify(answers));
}

test.runIf(process.env.NEW_FIXTURE)("a new format gets its fixture", async () => {
  const folder = folderOf(MIGRATIONS.length);
  expect(existsSync(folder)).toBe(false);
  const house = await agentHouse(HOME);
  const token = await liveIn(house);
  const answers = await answersOf(house);
  const states = Object.fromEntries([...house.devices].map(([id, { state }]) => [id, state]));
  await house.stop();
  mkdirSync(folder, { recursive: true });
  cpSync(join(house.directory, "data"), join(folder, "data"), { recursive: true });
  writeInto(folder, "then.json", { nowMs: house.clock.now(), token, states, answers });
});

describe.each(MIGRATIONS.map((_, index) => index + 1))("a database of format %d", (format) => {
  async function opened() {
    const then = JSON.parse(readFileSync(join(folderOf(format), "then.json"), "utf8"));
    const house = await agentHouse({ ...HOME, now: new Date(then.nowMs).toISOString() });
    await house.stop();
    rmSync(join(house.directory, "data"), { recursive: true });
    cpSync(join(folderOf(format), "data"), join(house.directory, "data"), { recursive: true });
    for (const [id, device] of house.devices) device.state = then.states[id];
    await house.start();
    return { house, then };
  }

  test("opens with all that it held, and its chain verifies", async () => {
    const { house, then } = await opened();
    expect(await answersOf(house)).toMatchObject(then.answers);
    expect(await verified(house)).toContain("whole");
    expect(new Access(house.core).tokens.identify(then.token)?.caller).toMatchObject({
      name: "phone",
      role: "member",
    });
  });

  test("goes on with all that was open", async () => {
    const { house, then } = await opened();
    const { controls, core } = house;
    const results = [
      await controls.undo(OWNER, "raise"),
      await controls.approve(OWNER, then.answers.approvals[0].id),
      await core.permits.report(GATEWAY, "call", "executed"),
      core.bind({ kind: "rule", name: "late" }).preview(plug("heater", false)),
      await core.permits.decide(GATEWAY, { action: "call", params: {} }),
    ];
    expect(results.map(verdict)).toEqual([
      "executed/ok",
      "permitted/ok",
      "executed/ok",
      "denied/hold",
      "proposed/cap",
    ]);
    await house.advance("30m");
    expect([house.device("living_room").state.setpoint, house.device("heater").state.on]).toEqual([
      20,
      false,
    ]);
  });
});
