import { inspect } from "node:util";
import { expect, test, vi } from "vitest";
import { Gateway, NotSentError } from "../../src/gateways/client.js";
import { gatewayHouse } from "./house.js";

const actions = {
  "sms.send": { tier: 2, undo: "not_needed", dry_run: false, caps: [{ count: 1, per: "day" }] },
  "sms.rehearse": { tier: 1, undo: "not_needed" },
  "sms.broadcast": { tier: 3 },
};
const sms = { action: "sms.send" };

async function setUp() {
  const house = await gatewayHouse({ actions });
  return { house, client: new Gateway(house.as("gateway")) };
}

test("guard returns what the work returns, and reports it", async () => {
  const { house, client } = await setUp();
  expect(await client.guard(sms, () => "sent")).toBe("sent");
  expect(house.outcomes("sms.send")).toEqual(["executed"]);
});

test("work that throws may have acted, unless it says that it did not", async () => {
  const { house, client } = await setUp();
  for (const error of [new NotSentError("No signal"), new Error("Timed out")])
    await expect(client.guard(sms, () => Promise.reject(error))).rejects.toBe(error);
  expect(await client.decide(sms)).toMatchObject({ outcome: "proposed", reason: "cap" });
  expect(house.outcomes("sms.send")).toEqual(["failed", "unconfirmed", "proposed"]);
});

test("no work starts on a proposal, a rehearsal, a denial, a wrong token or an absent daemon", async () => {
  const { house, client } = await setUp();
  const work = vi.fn();
  const refusal = (request: typeof sms, by = client) => by.guard(request, work).catch((error) => error);
  expect(await refusal({ action: "sms.broadcast" })).toMatchObject({ result: { outcome: "proposed" } });
  expect(await refusal({ action: "sms.rehearse" })).toMatchObject({ result: { outcome: "dry_run" } });
  expect(await refusal({ ...sms, params: { to: 1 } })).toMatchObject({ result: { outcome: "denied" } });
  expect(await refusal(sms, new Gateway({ url: house.url, token: "wrong" }))).toMatchObject({ status: 401 });
  await house.stop();
  expect(await refusal(sms)).toMatchObject({ name: "DaemonError", status: undefined });
  expect(work).not.toHaveBeenCalled();
});

test("an id from the caller cannot replay a permit", async () => {
  const { client } = await setUp();
  const request = { ...sms, id: "same" };
  expect((await client.decide(request)).outcome).toBe("permitted");
  expect((await client.decide(request)).outcome).toBe("proposed");
});

test("a report that finds the daemon away is made when it is back", async () => {
  const { house, client } = await setUp();
  expect(await client.guard(sms, () => house.stop().then(() => "sent"))).toBe("sent");
  await house.start();
  await expect.poll(() => house.outcomes("sms.send")).toEqual(["executed"]);
});

test("a wait ends when the card expires", async () => {
  const { house, client } = await setUp();
  const result = client.decide({ action: "sms.broadcast" }, { waitMs: 600_000 });
  await house.card();
  await house.clock.advance(3_600_001);
  expect(await result).toMatchObject({ outcome: "denied", reason: "expired" });
});

test("neither the client nor its errors show the token", async () => {
  const { house } = await setUp();
  const client = new Gateway({ url: house.url, token: "hg_sec\nret" });
  expect(inspect([client, await client.decide(sms).catch((error) => error)], { depth: 9 })).not.toContain(
    "hg_sec",
  );
});
