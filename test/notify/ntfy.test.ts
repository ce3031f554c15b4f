import { expect, test } from "vitest";
import { MINUTE_MS } from "../../src/model/duration.js";
import { lamp, plugPolicy, servedHouse, setpoint } from "../server/served-house.js";
import { receiver } from "./receiver.js";

const PUBLIC_URL = "https://home.example.org/heat";

async function ntfyHouse(http: object = { public_url: PUBLIC_URL }) {
  const ntfy = await receiver();
  const house = await servedHouse({
    config: {
      http,
      notify: [{ ntfy: `${ntfy.url}/our_home`, token: "tk_secret", events: ["approval", "action"] }],
    },
    actions: { "plug.set": { ...plugPolicy, tier: 3 } },
  });
  const publishedFor = async (request: ReturnType<typeof lamp | typeof setpoint>) => {
    await house.core.bind({ kind: "rule", name: "evening" }).submit(request);
    await ntfy.gets(1);
    return ntfy.bodies()[0];
  };
  const press = (button: { url: string; body: string }, headers = {}) =>
    house.stranger.send("POST", button.url.replace(PUBLIC_URL, ""), button.body, headers);
  return { ntfy, house, publishedFor, press };
}

test("a card is published to the server's root, with a button that rejects it once", async () => {
  const { ntfy, house, publishedFor, press } = await ntfyHouse();
  const published = await publishedFor(lamp(true));
  expect(ntfy.requests[0]).toMatchObject({ path: "/", headers: { authorization: "Bearer tk_secret" } });
  expect(published).toMatchObject({
    topic: "our_home",
    priority: 4,
    click: `${PUBLIC_URL}/#/approvals`,
    actions: [{ action: "http", label: "Reject", method: "POST", url: `${PUBLIC_URL}/buttons` }],
  });
  const [button] = published.actions;
  const { secret } = JSON.parse(button.body);
  expect(await house.stranger.status("GET", `/buttons?secret=${secret}`)).toBe(405);
  expect(await house.client(secret).status("GET", "/v1/devices")).toBe(401);
  expect(await house.stranger.status("POST", "/pair", { code: secret })).toBe(401);
  expect(house.core.view.approvals()).toHaveLength(1);

  const pressed = await press(button, { origin: ntfy.url });
  expect([pressed.status, pressed.headers.get("access-control-allow-origin")]).toEqual([200, "*"]);
  expect(house.core.view.approvals()).toEqual([]);
  expect((await press(button)).status).toBe(401);
});

test("Undo takes back its one action, also after a restart", async () => {
  const { house, publishedFor, press } = await ntfyHouse();
  const { actions } = await publishedFor(setpoint(21));
  await house.restart();
  expect(await (await press(actions[0])).json()).toMatchObject({ outcome: "executed" });
  expect(house.core.home.device("living_room")?.state.setpoint).toBe(19);
});

test("an Undo that did not happen does not look like a success", async () => {
  const { house, publishedFor, press } = await ntfyHouse();
  const { actions } = await publishedFor(setpoint(21));
  await house.owner.act(setpoint(22));
  expect((await press(actions[0])).status).toBe(409);
  expect(house.received("living_room")).toEqual([{ setpoint: 21 }, { setpoint: 22 }]);
});

test("a button ends with the undo window", async () => {
  const { house, publishedFor, press } = await ntfyHouse();
  const { actions } = await publishedFor(setpoint(21));
  await house.clock.advance(15 * MINUTE_MS);
  expect((await press(actions[0])).status).toBe(401);
});

test("with no public URL, a notice has no link and no secret", async () => {
  const { publishedFor } = await ntfyHouse({});
  expect(Object.keys(await publishedFor(lamp(true)))).toEqual(["topic", "title", "message", "priority"]);
});
