import { expect, test } from "vitest";
import { withDaemon } from "../../src/cli/local-client.js";
import { lamp, servedHouse } from "./served-house.js";

test("in a flood on every face, its own token's included, the kill switch answers, and nothing is sent after it", async () => {
  const house = await servedHouse({ config: { http: { calls_per_second: 50 } } });
  const [agent, member] = [house.as("agent"), house.as("member")];
  const [agentSocket, ownSocket] = [await house.socket(agent), await house.socket(house.owner)];
  const statusOf = (call: Promise<unknown>) =>
    call.then(
      () => 200,
      ({ code }) => code,
    );
  let on = false;
  const toggle = () => {
    on = !on;
    return lamp(on);
  };
  const floods = [
    () => agent.status("POST", "/v1/actions", toggle()),
    () => statusOf(agentSocket.call("action.submit", toggle())),
    () => house.owner.status("GET", "/v1/audit?limit=1000"),
    () => statusOf(ownSocket.call("home.snapshot")),
    () => house.client("guess").status("PUT", "/v1/kill-switch", { engaged: false }),
  ];
  const seen = floods.map(() => new Set<number>());
  let isOver = false;
  const flooding = floods.flatMap((call, index) =>
    Array.from({ length: 8 }, async () => {
      while (!isOver) seen[index]?.add(await call());
    }),
  );
  try {
    await expect.poll(() => seen.every((statuses) => statuses.has(429)), { timeout: 50_000 }).toBe(true);
    const engaged = { engaged: true };
    expect(await ownSocket.call("kill.engage")).toMatchObject(engaged);
    const sent = house.received("lamp").length;
    expect(await house.owner.call("PUT", "/v1/kill-switch", engaged)).toMatchObject(engaged);
    expect(await (await house.socket(member)).call("kill.engage")).toMatchObject(engaged);
    expect(await withDaemon(house.inner.directory, (daemon) => daemon.call("kill.engage", {}))).toMatchObject(
      engaged,
    );

    await house.clock.advance(1000);
    await expect.poll(() => house.core.view.approvals()).toHaveLength(1);
    expect(sent).toBeGreaterThan(0);
    expect(house.received("lamp")).toHaveLength(sent);
  } finally {
    isOver = true;
    await Promise.all(flooding);
  }
  expect(new Set(seen.flatMap((statuses) => [...statuses]))).toEqual(new Set([200, 401, 429]));
});
