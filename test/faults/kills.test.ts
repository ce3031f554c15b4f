import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { lacks } from "../support/programs.mjs";
import { fairAsk, hostileAsk } from "./asks.js";
import { brokenPromises, type Heard } from "./checker.js";
import { Dice } from "./dice.js";
import { realHouse } from "./real-house.js";
import { AT_REST } from "./terms.js";
import { Witness } from "./witness.js";

const ROUNDS = Number(process.env.ROUNDS ?? 5);
const LEASES = ["300ms", "1s", "3s"];
const CALLERS = 6;

test.skipIf(lacks("mosquitto"))(
  "the daemon keeps its promises when it is killed under load, and its broker too",
  { timeout: 120_000 + ROUNDS * 10_000 },
  async () => {
    const dice = new Dice(ROUNDS);
    const heard: Heard[] = [];
    const { home, states, change, restartBroker } = await realHouse((target, params) =>
      heard.push({ target, params, atMs: Date.now(), storedRows: witness.storedRows(), heardLate: true }),
    );
    const [owner, agent] = [await home.token("owner"), await home.token("agent")];
    const witness = new Witness(home.directory);
    onTestFinished(() => witness.close());
    const acknowledged = new Set<string>();
    const cards: string[] = [];

    const ask = async (token: string, request: object) => {
      const { body } = await home.call(token, "POST", "/v1/actions", request);
      if (body.outcome === "executed") acknowledged.add(body.id);
      if (body.approval_id) cards.push(body.approval_id);
      if (body.undo_until && dice.chance(0.2))
        await home.call(owner, "POST", `/v1/actions/${body.id}/undo`, {});
    };
    const deeds: [number, () => unknown][] = [
      [10, () => ask(owner, fairAsk(dice, LEASES))],
      [3, () => ask(agent, fairAsk(dice, LEASES))],
      [3, () => ask(agent, hostileAsk(dice, LEASES))],
      [2, () => home.call(owner, "POST", `/v1/approvals/${cards.pop()}/approve`, {})],
      [0.3, () => home.call(owner, "PUT", "/v1/kill-switch", { engaged: true, rollback: true })],
      [2, () => home.call(owner, "PUT", "/v1/kill-switch", { engaged: false })],
      [1, () => change("window", { open: dice.chance(0.4), co2: dice.pick([500, 1500]) })],
    ];
    /** It ends when the daemon's death breaks a call. */
    const keepAsking = async () => {
      for (;;) await Promise.all([dice.weighted(deeds)(), setTimeout(10)]);
    };

    for (let round = 0; round < ROUNDS; round++) {
      await home.start();
      const load = Promise.allSettled(Array.from({ length: CALLERS }, keepAsking));
      await setTimeout(dice.between(100, 900));
      if (round % 5 === 1) await restartBroker().then(() => setTimeout(dice.between(0, 1500)));
      await home.stop("SIGKILL");
      await load;
    }

    change("window", { open: false, co2: 500 });
    await home.start();
    const running = async () => {
      const { leases } = (await home.call(owner, "GET", "/v1/leases")).body;
      return leases.filter(({ device }: { device: string }) => device in AT_REST);
    };
    await expect.poll(running, { timeout: 60_000 }).toEqual([]);
    expect(await home.stop()).toBe(0);

    const rows = witness.rows();
    expect(brokenPromises({ heard, rows, scenes: [{ name: "the last start", states }], holds: [] })).toEqual(
      [],
    );
    const executed = rows
      .map(({ content }) => JSON.parse(content))
      .filter(({ data }) => data.outcome === "executed");
    for (const { action_id } of executed) acknowledged.delete(action_id);
    expect([...acknowledged], "answered as executed, and not in the log").toEqual([]);
    expect(await home.cli("audit", "verify")).toMatchObject({ code: 0 });
    expect(heard.length).toBeGreaterThan(0);
    const interrupted = rows.filter(({ content }) => content.includes('"reason":"interrupted"')).length;
    if (process.env.ROUNDS)
      console.log({ rounds: ROUNDS, commands: heard.length, auditRows: rows.length, interrupted });
  },
);
