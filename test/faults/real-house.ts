import { connectAsync } from "mqtt";
import { onTestFinished } from "vitest";
import { openListener, startMosquitto } from "../support/mosquitto.mjs";
import { freePort, processHome } from "../support/process.js";
import { DEVICES, homeFiles, type Values } from "./terms.js";

/** The fault tests' home with a real Mosquitto, and devices that are its clients. The daemon is not started. */
export async function realHouse(onCommand: (device: string, params: Values) => void) {
  const port = await freePort();
  const url = `mqtt://127.0.0.1:${port}`;
  const { "config/hearthgate.yaml": config, ...files } = homeFiles({ mqtt: { url } }, "1s");
  const home = await processHome(config, files);
  let stopBroker = await startMosquitto(home.directory, openListener(port));
  onTestFinished(() => stopBroker());

  const states = Object.fromEntries(Object.entries(DEVICES).map(([id, { state }]) => [id, { ...state }]));
  const client = await connectAsync(url, { reconnectPeriod: 50, queueQoSZero: false });
  onTestFinished(() => client.endAsync(true));
  const change = (id: string, values: Values = {}) => {
    const state = Object.assign(states[id] as Values, values);
    if (client.connected) client.publish(`home/${id}`, JSON.stringify(state), { retain: true });
  };
  const announce = () => Object.keys(states).map((id) => change(id));
  client.on("connect", announce).on("error", () => {});
  client.on("message", (topic, payload) => {
    const [id, params] = [topic.split("/")[1] as string, JSON.parse(String(payload))];
    onCommand(id, params);
    change(id, params);
  });
  await client.subscribeAsync("home/+/set");
  announce();

  const restartBroker = async () => {
    await stopBroker();
    stopBroker = await startMosquitto(home.directory, openListener(port));
  };
  return { home, states, change, restartBroker };
}
