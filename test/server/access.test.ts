import jsQR from "jsqr";
import { expect, test } from "vitest";
import { MINUTE_MS } from "../../src/model/duration.js";
import { appUrl, passkeyOrigin } from "../../src/server/address.js";
import { serverSections } from "../../src/server/settings.js";
import { codeOf, servedHouse } from "./served-house.js";

test("a pairing link gives its token once, even to a race", async () => {
  const house = await servedHouse({ config: { http: { public_url: "https://home.example.org/" } } });
  const pairing = await house.owner.post("/v1/pairings", { name: "Zoë's phone", role: "member" });
  expect(pairing.url).toMatch(/^https:\/\/home\.example\.org\/#pair=hg_[\w-]+$/);
  const answers = await Promise.all(
    [1, 2, 3].map(() => house.stranger.send("POST", "/pair", { code: codeOf(pairing) })),
  );
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 401, 401]);
  const { token } = await (answers.find(({ ok }) => ok) as Response).json();
  expect((await house.client(token).get("/v1/snapshot")).me).toMatchObject({
    name: "Zoë's phone",
    role: "member",
  });
  expect(await house.client(codeOf(pairing)).status("GET", "/v1/devices")).toBe(401);
});

test("the QR code of a pairing scans to its link", async () => {
  const house = await servedHouse();
  const { qr, url } = await house.owner.post("/v1/pairings", { name: "phone", role: "viewer" });
  const side = qr.length * 4;
  const pixels = Uint8ClampedArray.from({ length: side * side * 4 }, (_, index) => {
    const [x, y] = [(index >> 2) % side, Math.floor((index >> 2) / side)];
    return qr[y >> 2][x >> 2] === "1" && index % 4 !== 3 ? 0 : 255;
  });
  expect(jsQR(pixels, side, side, { inversionAttempts: "dontInvert" })?.data).toBe(url);
});

test("a pairing ends with its time, with a clock that falls back, and with the token that made it", async () => {
  const house = await servedHouse();
  const invite = async () => ({
    code: codeOf(await house.owner.post("/v1/pairings", { name: "phone", role: "owner" })),
  });
  const expired = await invite();
  await house.clock.advance(10 * MINUTE_MS);
  expect(await house.stranger.status("POST", "/pair", expired)).toBe(401);

  const fromTheFuture = await invite();
  house.clock.step(-60 * MINUTE_MS);
  expect(await house.stranger.status("POST", "/pair", fromTheFuture)).toBe(401);

  const orphan = await invite();
  house.access.tokens.revoke("owner");
  house.as("owner");
  expect(await house.stranger.status("POST", "/pair", orphan)).toBe(401);
});

test("an owner lists and revokes tokens, and anyone can sign out", async () => {
  const house = await servedHouse();
  const [member, viewer] = [house.as("member"), house.as("viewer")];
  expect((await house.owner.get("/v1/tokens")).tokens).toMatchObject([
    { name: "member", role: "member", created_by: "shell" },
    { name: "owner" },
    { name: "viewer" },
  ]);
  await expect(house.owner.call("DELETE", "/v1/tokens/membr")).rejects.toThrow('Did you mean "member"?');
  await house.owner.call("DELETE", "/v1/tokens/member");
  await viewer.call("DELETE", "/v1/tokens/viewer");
  for (const gone of [member, viewer]) expect(await gone.status("GET", "/v1/devices")).toBe(401);
  await expect
    .poll(async () => (await house.owner.get("/v1/audit?kind=token&source_name=owner")).rows)
    .toMatchObject([{ data: { event: "revoked", name: "member" } }]);
});

test.each(["OWNER", "shell", "Ntfy", "", " padded", "<b>", "line\nbreak", "x".repeat(65)])(
  "the name %j is refused",
  async (name) => {
    const house = await servedHouse();
    expect(() => house.access.tokens.create({ name, role: "member" })).toThrow(/name/);
    await expect(house.owner.post("/v1/pairings", { name, role: "member" })).rejects.toThrow(/^40[09]/);
  },
);

test.each([
  [{}, "http://127.0.0.1:8470", "http://localhost:8470"],
  [{ host: "::1", port: 80 }, "http://[::1]", "http://localhost"],
  [{ public_url: "https://Home.Example.org:443/" }, "https://home.example.org", "https://home.example.org"],
  [{ public_url: "https://example.org/heat/" }, "https://example.org/heat", "https://example.org"],
  [{ public_url: "https://192.168.1.9" }, "https://192.168.1.9", undefined],
  [{ public_url: "http://pi.local:8470" }, "http://pi.local:8470", undefined],
])("with %o the app is at %s, and passkeys work at %s", (written, app, passkeys) => {
  const http = serverSections.http.parse(written);
  expect([appUrl({ http }), passkeyOrigin({ http })]).toEqual([app, passkeys]);
});

test.each(["home.example.org", "ftp://example.org", "https://example.org/?app", "https://me:pw@example.org"])(
  "%s is no public URL",
  (public_url) => expect(() => serverSections.http.parse({ public_url })).toThrow("must"),
);
