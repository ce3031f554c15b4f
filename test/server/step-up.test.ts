import { URI } from "otpauth";
import { expect, test } from "vitest";
import { MINUTE_MS } from "../../src/model/duration.js";
import { authenticator } from "./authenticator.js";
import type { HttpClient } from "./clients.js";
import { codeOf, servedHouse } from "./served-house.js";

const ORIGIN = "https://home.example.org";

async function guardedHouse() {
  const payment = { tier: 3, step_up: true, dry_run: false, params: { amount: { min: 0, max: 500 } } };
  const house = await servedHouse({
    config: { http: { public_url: ORIGIN } },
    actions: { "bank.pay": payment },
  });
  let amount = 0;
  const card = async () => {
    const request = { action: "bank.pay", params: { amount: ++amount } };
    return (await house.core.permits.decide({ name: "bank", role: "gateway" }, request)).approval_id;
  };
  const approve = (person: HttpClient, id: unknown, proof = {}) =>
    person.post(`/v1/approvals/${id}/approve`, proof);
  const enrolCodes = async (name: string) => {
    const generator = URI.parse(await house.access.enrolCodes(name));
    return (offsetMs = 0) => generator.generate({ timestamp: house.clock.now() + offsetMs });
  };
  const pair = async (pairing: { url: string }) => {
    const { token, ticket } = await house.stranger.post("/pair", { code: codeOf(pairing) });
    return { ...house.client(token), ticket };
  };
  const pairAtShell = (name: string) => pair(house.access.pairings.create({ name, role: "owner" }, ORIGIN));
  return { house, card, approve, enrolCodes, pair, pairAtShell };
}

async function enrolPasskey(person: HttpClient, proof: object) {
  const key = authenticator(ORIGIN);
  const options = await person.post("/v1/passkeys/begin", proof);
  await person.post("/v1/passkeys/finish", { credential: key.create(options) });
  return key;
}

const permitted = { outcome: "permitted" };
const refused = (detail: string) => ({
  outcome: "denied",
  reason: "step_up",
  detail: expect.stringContaining(detail),
});

test("a card that asks for a step-up waits until it gets the person's own code, and a code works once", async () => {
  const { house, card, approve, enrolCodes } = await guardedHouse();
  const [first, second] = [await card(), await card()];
  expect(await approve(house.owner, first)).toMatchObject(refused("token totp"));
  const code = await enrolCodes("owner");
  expect(await approve(house.owner, first)).toMatchObject(refused("one-time code"));
  expect(await approve(house.as("member"), first, { code: code() })).toMatchObject(
    refused("no one-time codes"),
  );
  expect(await approve(house.owner, first, { code: code(-2 * MINUTE_MS) })).toMatchObject(refused("wrong"));
  expect(await approve(house.owner, first, { code: code().replace(/^.../, "$& ") })).toMatchObject(permitted);

  await house.restart();
  expect(await approve(house.owner, second, { code: code() })).toMatchObject(refused("used"));
  await house.clock.advance(30_000);
  expect(await approve(house.owner, second, { code: code() })).toMatchObject(permitted);
});

test("one code cannot approve two cards in a race", async () => {
  const { house, card, approve, enrolCodes } = await guardedHouse();
  const code = (await enrolCodes("owner"))();
  const results = await Promise.all(
    [await card(), await card()].map((id) => approve(house.owner, id, { code })),
  );
  expect(results.map(({ outcome }) => outcome).sort()).toEqual(["denied", "permitted"]);
});

test("five wrong codes lock codes past a restart, and the next one doubles the wait", async () => {
  const { house, card, approve, enrolCodes } = await guardedHouse();
  const [id, code] = [await card(), await enrolCodes("owner")];
  const guess = () => approve(house.owner, id, { code: code(-10 * MINUTE_MS) });
  const guesses = await Promise.all(Array.from({ length: 8 }, guess));
  expect(guesses.filter(({ detail }) => detail.includes("code is wrong"))).toHaveLength(5);

  await house.restart();
  expect(await approve(house.owner, id, { code: code() })).toMatchObject(refused("15 min"));
  await expect(house.owner.post("/v1/passkeys/begin", { code: code() })).rejects.toThrow("Too many");
  await house.clock.advance(15 * MINUTE_MS);
  await guess();
  expect(await approve(house.owner, id, { code: code() })).toMatchObject(refused("30 min"));
  await house.clock.advance(30 * MINUTE_MS);
  expect(await approve(house.owner, id, { code: code() })).toMatchObject(permitted);
});

test("a passkey's answer approves the one card that it was given for, once", async () => {
  const { house, card, approve, pairAtShell } = await guardedHouse();
  const phone = await pairAtShell("phone");
  const key = await enrolPasskey(phone, { ticket: phone.ticket });
  await house.restart();
  const [small, large] = [await card(), await card()];
  const challenge = (approval_id: unknown) => phone.post("/v1/passkeys/challenge", { approval_id });

  expect(await approve(phone, large, { passkey: key.get(await challenge(small)) })).toMatchObject(
    refused("else"),
  );
  const passkey = key.get(await challenge(small));
  expect(await approve(phone, small, { passkey })).toMatchObject(permitted);
  await challenge(large);
  expect(await approve(phone, large, { passkey })).toMatchObject(refused("wrong"));
  await expect(
    phone.post("/v1/passkeys/begin", { passkey: key.get(await challenge(large)) }),
  ).rejects.toThrow("403");
});

test("a late, phished, unverified or forged answer approves nothing", async () => {
  const { house, card, approve, pairAtShell } = await guardedHouse();
  const phone = await pairAtShell("phone");
  const key = await enrolPasskey(phone, { ticket: phone.ticket });
  const id = await card();
  const challenge = () => phone.post("/v1/passkeys/challenge", { approval_id: id });

  const late = key.get(await challenge());
  await house.clock.advance(2 * MINUTE_MS);
  expect(await approve(phone, id, { passkey: late })).toMatchObject(refused("too old"));
  for (const flaw of [{ page: "https://example.com" }, { verified: false }]) {
    expect(await approve(phone, id, { passkey: key.get(await challenge(), flaw) })).toMatchObject(
      refused("wrong"),
    );
  }
  const forged = { ...late, response: authenticator(ORIGIN).get(await challenge()).response };
  expect(await approve(phone, id, { passkey: forged })).toMatchObject(refused("wrong"));
  expect(await approve(phone, id, { passkey: key.get(await challenge()) })).toMatchObject(permitted);
});

test("a stolen token enrols nothing: not by itself, by a pairing that it mints, or under the victim's name", async () => {
  const { house, card, approve, enrolCodes, pair, pairAtShell } = await guardedHouse();
  const [victim, thief] = [await pairAtShell("victim"), house.owner];
  const code = await enrolCodes("victim");
  await expect(enrolPasskey(thief, {})).rejects.toThrow("403");
  await expect(enrolPasskey(thief, { ticket: victim.ticket })).rejects.toThrow("403");
  const credential = authenticator(ORIGIN).create({ challenge: "" });
  await expect(thief.post("/v1/passkeys/finish", { credential })).rejects.toThrow("403");
  await expect(thief.post("/v1/pairings", { name: "new", role: "owner", code: "000000" })).rejects.toThrow(
    "403",
  );

  await thief.call("DELETE", "/v1/tokens/victim");
  const minted = await pair(await thief.post("/v1/pairings", { name: "victim", role: "owner" }));
  expect(minted.ticket).toBeUndefined();
  await expect(enrolPasskey(minted, { ticket: victim.ticket })).rejects.toThrow("403");
  expect(await approve(minted, await card(), { code: code() })).toMatchObject({ reason: "step_up" });
});

test("a ticket survives a cancelled prompt, enrols one passkey, and expires", async () => {
  const { house, pairAtShell } = await guardedHouse();
  const [phone, tablet] = [await pairAtShell("phone"), await pairAtShell("tablet")];
  const options = await phone.post("/v1/passkeys/begin", { ticket: phone.ticket });
  const attested = authenticator(ORIGIN).create(options, "android-key");
  await expect(phone.post("/v1/passkeys/finish", { credential: attested })).rejects.toThrow("attestation");
  await enrolPasskey(phone, { ticket: phone.ticket });
  await expect(enrolPasskey(phone, { ticket: phone.ticket })).rejects.toThrow("403");
  await house.clock.advance(15 * MINUTE_MS);
  await expect(enrolPasskey(tablet, { ticket: tablet.ticket })).rejects.toThrow("403");
});

test("a second factor enrols a passkey, and vouches for a new phone", async () => {
  const { house, enrolCodes, pair } = await guardedHouse();
  const key = await enrolPasskey(house.owner, { code: (await enrolCodes("owner"))() });
  const passkey = key.get(await house.owner.post("/v1/passkeys/challenge"));
  const phone = await pair(
    await house.owner.post("/v1/pairings", { name: "phone", role: "member", passkey }),
  );
  await enrolPasskey(phone, { ticket: phone.ticket });
  expect((await house.owner.get("/v1/tokens")).tokens).toMatchObject([
    { name: "owner", factors: { totp: true, passkeys: 1 } },
    { name: "phone", created_by: "owner", factors: { totp: false, passkeys: 1 } },
  ]);
});
