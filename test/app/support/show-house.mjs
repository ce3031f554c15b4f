import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connectAsync } from "mqtt";
import { modelSettings } from "../../../dist/src/agent/settings.js";
import { startDemo } from "../../../dist/src/cli/demo/demo-home.js";
import { silentLog } from "../../../dist/src/wiring/log.js";
import { startPeers } from "./peers.mjs";

const ANNA = { name: "Anna", role: "owner" };
const BEN = { name: "Ben", role: "member" };
const LOCAL_HOUR = 15;

/** The demo takes this process's time zone. In the one chosen here it is always afternoon. */
function moveToAfternoon() {
  const hoursEast = ((LOCAL_HOUR - new Date().getUTCHours() + 36) % 24) - 12;
  process.env.TZ = `Etc/GMT${hoursEast > 0 ? "-" : "+"}${Math.abs(hoursEast)}`;
}

/** Real requests through the door, so that every screen has something on it. */
async function furnish({ core, services }, script) {
  // These would change the newest undo between one picture and the next.
  const pause = services.rules.commands.find(({ name }) => name === "rules.pause");
  for (const { id, file } of services.rules.ruleBook.rules())
    if (file.endsWith("demo.yaml")) await pause.run({ id }, BEN);

  const ben = core.bind({ kind: "person", ...BEN });
  services.server.access.tokens.create(BEN);
  await ben.submit({ action: "room.set", device: "bedroom", params: { setpoint: 19 } });
  await ben.submit({ action: "goal.plug", params: { device: "car", duration: "2h", by: "06:00" } });
  await core
    .bind({ kind: "rule", name: "blinds_down" })
    .submit({ action: "cover.set", device: "blinds", params: { position: 0 } });

  let conversation;
  const talk = async (text, calls, say) => {
    script.push({ calls }, { say });
    ({ conversation } = await services.agent.send(ANNA.name, { text, conversation }));
  };
  await talk(
    "Make the bathroom a sauna",
    [["room_set", { device: "bathroom", setpoint: 35 }]],
    "That is more than I may ask for. I can go up to 23 °C.",
  );
  await talk(
    "The baby is napping. Warm the nursery a little, and the living room too.",
    [
      ["room_set", { device: "nursery", setpoint: 21, for: "2h", reason: "The baby is napping" }],
      ["room_set", { device: "living_room", setpoint: 22 }],
    ],
    "The living room is set to 22 °C. The nursery needs your approval first.",
  );
  const gateway = { name: "errands", role: "gateway" };
  const params = { shop: "Corner shop", items: ["milk", "nappies"] };
  await core.permits.decide(gateway, { action: "mcp.place_order", params });
}

/** Gives a search for devices something to find. */
async function announceDevices({ core }) {
  const reading = (name) => ({ type: "numeric", name, property: name, access: 7 });
  const valve = [{ type: "climate", features: [reading("occupied_heating_setpoint")] }];
  const list = [
    ["Hall radiator", "TRVZB", valve],
    ["Study radiator", "TRVZB", valve],
    ["Study thermometer", "SNZB-02D", [reading("temperature")]],
  ].map(([friendly_name, model, exposes], index) => ({
    friendly_name,
    ieee_address: `0x${String(index).padStart(16, "0")}`,
    definition: { vendor: "SONOFF", model, exposes },
  }));
  const bridge = await connectAsync(`mqtt://127.0.0.1:${core.settings.mqtt.port}`);
  await bridge.publishAsync("zigbee2mqtt/bridge/devices", JSON.stringify(list), { retain: true, qos: 1 });
  await bridge.endAsync();
}

/** The demo house on a busy afternoon, with a scripted model. `link` signs a browser in as its owner. */
export async function startShowHouse() {
  moveToAfternoon();
  const directory = mkdtempSync(join(tmpdir(), "hearthgate-show-"));
  const peers = await startPeers();
  const model = modelSettings.parse(peers.model);
  const adjust = (settings) => ({ ...settings, agent: { ...settings.agent, model } });
  const demo = await startDemo(directory, { host: "127.0.0.1", port: 0, log: silentLog, adjust });
  const { daemon } = demo;
  await furnish(daemon, peers.script);
  await announceDevices(daemon);
  await daemon.services.planner.idle();
  const { access, url } = daemon.services.server;
  return {
    link: access.pairings.create(ANNA, url().replace("127.0.0.1", "localhost")).url,
    async stop() {
      await demo.stop();
      peers.stop();
      rmSync(directory, { recursive: true });
    },
  };
}
