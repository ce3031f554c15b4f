import { createHash } from "node:crypto";
import { WebSocketServer } from "ws";
import { SECRET } from "../conformance.js";
import { conduct, fakeServer } from "./network.js";

function configFor(host: string, device: object) {
  return {
    devices: {
      subject: { kind: "plug", connector: "shelly", host, password: SECRET, poll: "2s", ...device },
    },
  };
}

export async function fakeShellyGen1({ status = undefined as object | undefined, device = {} } = {}) {
  const relay = { ison: false, has_timer: false, timer_duration: 0, source: "http" };
  const peer = { ...conduct(), relay, uptime: 5000 };
  const { host, drop, restore } = await fakeServer(({ url, headers }) => {
    if (url.pathname === "/shelly") return [200, { type: "SHPLG-S", auth: true }];
    if (headers.authorization !== `Basic ${btoa(`admin:${SECRET}`)}`) return [401, "401 Unauthorized"];
    if (url.pathname === "/status")
      return [
        200,
        peer.rubbish ??
          status ?? { uptime: peer.uptime, relays: [relay], meters: [{ power: 0, total: 600 }] },
      ];
    peer.commands.push(url.pathname + url.search);
    if (peer.behaviour !== "obey") return peer.behaviour === "refuse" ? [400, "Bad turn!"] : undefined;
    const timer_duration = Number(url.searchParams.get("timer"));
    const ison = url.searchParams.get("turn") === "on";
    return [200, Object.assign(relay, { ison, timer_duration, has_timer: timer_duration > 0 })];
  });
  return Object.assign(peer, { host, drop, restore, config: configFor(host, device) });
}

const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");
const REALM = "shellyplusplugs-aabbccddeeff";

/** With digest authentication as firmware 2 has it: a nonce may be used again, with a higher count. */
export async function fakeShellyGen2({
  device = {},
  answers = {} as Record<string, (params: never) => unknown>,
} = {}) {
  const output: Record<string, unknown> = {
    id: 0,
    output: false,
    source: "init",
    apower: 0,
    aenergy: { total: 2500 },
  };
  const { server, host, drop, restore } = await fakeServer(() => [200, { gen: 2, id: REALM, auth_en: true }]);
  const sockets = new WebSocketServer({ server, path: "/rpc" }).on("error", () => {});
  const push = (text: string) => {
    for (const socket of sockets.clients) socket.send(text);
  };
  const peer = {
    ...conduct(),
    output,
    sockets,
    drop,
    restore,
    config: configFor(host, device),
    uptime: 5000,
    nonce: 1_725_185_413,
    /** It has lost power, and its sockets stay open. */
    frozen: false,
    /** A plain command leaves its timer running. */
    keepsTimer: false,
    notify: (params: object) => push(JSON.stringify({ src: REALM, method: "NotifyStatus", params })),
    change(change: object) {
      Object.assign(output, change);
      peer.notify({ "switch:0": { id: 0, ...change } });
    },
    babble: (text?: string) => text && push(text.slice(0, 100_000)),
  };

  sockets.on("connection", (socket) => {
    let used = "";
    socket.on("message", (data) => {
      if (peer.frozen) return;
      const { id, src, method, params, auth } = JSON.parse(String(data));
      const answer = (reply: object) => socket.send(JSON.stringify({ id, src: REALM, dst: src, ...reply }));
      const parts = [
        sha256(`admin:${REALM}:${SECRET}`),
        peer.nonce,
        auth?.nc,
        auth?.cnonce,
        "auth",
        sha256("dummy_method:dummy_uri"),
      ];
      if (auth?.response !== sha256(parts.join(":")) || used === `${auth.nonce}:${auth.nc}`) {
        const challenge = {
          auth_type: "digest",
          nonce: peer.nonce,
          nc: 1,
          realm: REALM,
          algorithm: "SHA-256",
        };
        return answer({ error: { code: 401, message: JSON.stringify(challenge) } });
      }
      used = auth.nc > 1 ? `${auth.nonce}:${auth.nc}` : "";
      if (!method.includes(".Get")) peer.commands.push({ method, ...params });
      if (method in answers) return answer({ result: answers[method]?.(params as never) ?? null });
      if (method === "Shelly.GetStatus")
        return answer({
          result: { sys: { uptime: peer.uptime }, "switch:0": output, "switch:1": { output: true } },
        });
      if (peer.behaviour === "refuse")
        answer({ error: { code: -109, message: "Precondition failed: overtemp" } });
      if (peer.behaviour !== "obey") return;
      answer({ result: { was_on: output.output } });
      if (params.toggle_after || !peer.keepsTimer) output.timer_duration = params.toggle_after;
      if (output.output !== params.on) peer.change({ output: params.on, source: "WS_in" });
    });
  });
  return peer;
}
