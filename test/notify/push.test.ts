import { createDecipheriv, createECDH, createPublicKey, hkdfSync, randomBytes, verify } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { isPushService } from "../../src/notify/push.js";
import type { HttpClient } from "../server/clients.js";
import { lamp, plugPolicy, servedHouse } from "../server/served-house.js";
import { receiver } from "./receiver.js";

/** A browser's half of RFC 8291. */
function browser(endpoint: string) {
  const [curve, auth] = [createECDH("prime256v1"), randomBytes(16)];
  const own = curve.generateKeys();
  const derive = (secret: Buffer, salt: Buffer, info: string | Buffer, bytes: number) =>
    Buffer.from(hkdfSync("sha256", secret, salt, info, bytes));
  return {
    subscription: {
      endpoint,
      expirationTime: null,
      keys: { p256dh: own.toString("base64url"), auth: auth.toString("base64url") },
    },
    open(body: Buffer = Buffer.alloc(0)) {
      const [salt, sender] = [body.subarray(0, 16), body.subarray(21, 86)];
      const info = Buffer.concat([Buffer.from("WebPush: info\0"), own, sender]);
      const secret = derive(curve.computeSecret(sender), auth, info, 32);
      const key = derive(secret, salt, "Content-Encoding: aes128gcm\0", 16);
      const cipher = createDecipheriv(
        "aes-128-gcm",
        key,
        derive(secret, salt, "Content-Encoding: nonce\0", 12),
      );
      cipher.setAuthTag(body.subarray(-16));
      const padded = Buffer.concat([cipher.update(body.subarray(86, -16)), cipher.final()]);
      return JSON.parse(String(padded.subarray(0, padded.lastIndexOf(2))));
    },
  };
}

function isSignedBy(publicKey: string, authorization = "") {
  const [, signed = "", signature = ""] = /^vapid t=(.+)\.([\w-]+),/.exec(authorization) ?? [];
  const point = Buffer.from(publicKey, "base64url");
  const [x, y] = [point.subarray(1, 33), point.subarray(33)].map((half) => half.toString("base64url"));
  const key = createPublicKey({ format: "jwk", key: { kty: "EC", crv: "P-256", x, y } });
  return verify(
    "sha256",
    Buffer.from(signed),
    { key, dsaEncoding: "ieee-p1363" },
    Buffer.from(signature, "base64url"),
  );
}

async function pushHouse(http: object = {}) {
  const service = await receiver(201);
  const house = await servedHouse({
    config: { push_services: [service.url], http },
    actions: { "plug.set": { ...plugPolicy, tier: 3, approval_ttl: "10m" } },
  });
  const subscribe = async (person: HttpClient, path = "/phone", events?: string[]) => {
    const phone = browser(service.url + path);
    return {
      ...phone,
      ...(await person.call("PUT", "/v1/push", { subscription: phone.subscription, events })),
    };
  };
  const propose = () => house.core.bind({ kind: "rule", name: "evening" }).submit(lamp(true));
  const say = (message: string) => house.core.notify({ event: "message", title: "Home", message });
  return { service, house, subscribe, propose, say };
}

test("a push is signed, readable only by its phone, and lives as long as its card", async () => {
  const { service, house, subscribe, propose } = await pushHouse();
  const phone = await subscribe(house.owner);
  await house.restart();
  await propose();
  await service.gets(1);
  const [{ headers, body }] = service.requests as [(typeof service.requests)[number]];
  expect(headers).toMatchObject({ ttl: "600", urgency: "high", "content-encoding": "aes128gcm" });
  expect(isSignedBy(phone.public_key, headers.authorization)).toBe(true);
  const { button, ...message } = phone.open(body);
  expect(message).toMatchObject({ event: "approval", url: "./#/approvals" });
  expect(await house.stranger.post("/buttons", { secret: button.secret })).toMatchObject({
    reason: "rejected",
  });
});

test("the longest notice fits a push", async () => {
  const { service, house, subscribe } = await pushHouse();
  await subscribe(house.owner);
  const text = '🔥"\u0001'.repeat(5000);
  house.core.notify({
    event: "approval",
    title: text,
    message: text,
    approvalId: "a",
    expiresAtMs: house.clock.now() + 1000,
  });
  await service.gets(1);
  expect(service.requests[0]?.body.length).toBeLessThanOrEqual(4096);
});

test("a viewer's push has no button, and each phone gets its own kinds", async () => {
  const { service, house, subscribe, propose, say } = await pushHouse();
  const phone = await subscribe(house.as("viewer"), "/phone", ["approval"]);
  say("not asked for");
  await propose();
  await service.gets(1);
  const message = phone.open(service.requests[0]?.body);
  expect([message.event, message.button]).toEqual(["approval", undefined]);
});

test("a subscription and its buttons die with their token, even if its name is used again", async () => {
  const { service, house, subscribe, propose, say } = await pushHouse();
  const lost = await subscribe(house.as("member"), "/lost");
  await propose();
  await service.gets(1);
  house.access.tokens.revoke("member");
  expect((await house.as("member").get("/v1/push")).endpoint).toBeUndefined();
  const { secret } = lost.open(service.requests[0]?.body).button;
  expect(await house.stranger.status("POST", "/buttons", { secret })).toBe(401);

  await subscribe(house.owner, "/kept");
  for (const text of ["one", "two"]) say(text);
  await expect.poll(() => service.requests.map(({ path }) => path)).toEqual(["/lost", "/kept", "/kept"]);
});

test("a subscription ends when the phone says so, when the service says it is gone, and when it moves", async () => {
  const { service, house, subscribe, say } = await pushHouse();
  const endpointOf = async (person: HttpClient) => (await person.get("/v1/push")).endpoint;
  const member = house.as("member");
  await subscribe(house.owner);
  await subscribe(member);
  expect([await endpointOf(house.owner), await endpointOf(member)]).toEqual([
    undefined,
    `${service.url}/phone`,
  ]);
  await member.call("DELETE", "/v1/push");
  expect(await endpointOf(member)).toBeUndefined();

  await subscribe(member);
  service.status = 410;
  say("anyone there?");
  await expect.poll(() => endpointOf(member)).toBeUndefined();
});

test("an endpoint that is no push service is refused, and so are keys that cannot work", async () => {
  const { service, house } = await pushHouse();
  const plug = await receiver();
  const { subscription } = browser(service.url);
  const offCurve = Buffer.alloc(65, 4).toString("base64url");
  for (const flaw of [
    { endpoint: `${plug.url}/relay/0?turn=on` },
    { keys: { ...subscription.keys, p256dh: offCurve } },
    { keys: { ...subscription.keys, auth: "short" } },
  ]) {
    expect(await house.owner.status("PUT", "/v1/push", { subscription: { ...subscription, ...flaw } })).toBe(
      400,
    );
  }
});

test.each([
  ["https://fcm.googleapis.com/fcm/send/a", true],
  ["https://updates.push.services.mozilla.com/wpush/v2/a", true],
  ["https://web.push.apple.com/a", true],
  ["https://wns2-par02p.notify.windows.com/w/?token=a", true],
  ["http://fcm.googleapis.com/a", false],
  ["https://fcm.googleapis.com:8443/a", false],
  ["https://fcm.googleapis.com.example.com/a", false],
  ["https://fcm.googleapis.com@example.com/a", false],
  ["https://example.com/.push.apple.com", false],
  ["blob:https://fcm.googleapis.com/a", false],
])("by its text alone, %s is a push service: %s", (endpoint, verdict) => {
  expect(isPushService(endpoint, [])).toBe(verdict);
});

test("no text put around a push service's name makes another host pass for it", () => {
  const glue = fc.string({ unit: fc.constantFrom(..."a.@:/\\#?%- "), maxLength: 6 });
  const keepsItsHost = (before: string, after: string) => {
    const endpoint = `https://${before}web.push.apple.com${after}`;
    if (isPushService(endpoint, [])) expect(new URL(endpoint).host.endsWith(".push.apple.com")).toBe(true);
  };
  fc.assert(fc.property(glue, glue, keepsItsHost), { numRuns: 1000 });
});

test("a push does not name the home's private address as its sender, which Apple would refuse", async () => {
  const { service, house, subscribe, say } = await pushHouse({ public_url: "https://pi.home.arpa" });
  await subscribe(house.owner);
  say("Hello");
  await service.gets(1);
  const claims = service.requests[0]?.headers.authorization?.split(".")[1] ?? "";
  expect(JSON.parse(Buffer.from(claims, "base64url").toString()).sub).toBe("mailto:hearthgate@example.org");
});

test("a phone gets the kinds that are newer than its subscription, and none that it turned down", async () => {
  const { house, subscribe } = await pushHouse();
  await subscribe(house.owner, "/phone", ["approval"]);
  const events = async () => (await house.owner.call("GET", "/v1/push")).events;
  expect(await events()).toEqual(["approval"]);
  const subscribers = house.core.keyValues("notify.push");
  for (const [id, { offered: _, ...asFirstStored }] of subscribers.entries())
    subscribers.put(id, asFirstStored);
  expect((await events()).sort()).toEqual(["allowance", "approval", "outage", "room", "weekly_report"]);
});
