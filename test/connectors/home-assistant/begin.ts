import { connected } from "../bench.js";
import { type FakeEntity, fakeHomeAssistant } from "./fake.js";

export const HALL = { kind: "thermostat", entity: "climate.hall" };

export function configOf(home_assistant: object, device: object) {
  return { home_assistant, devices: { subject: { connector: "home_assistant", ...device } } };
}

export async function begin(device: object, entities: FakeEntity[], unit = "°C") {
  const server = Object.assign(await fakeHomeAssistant(...entities), { unit });
  return { server, bench: await connected(configOf(server.settings, device)) };
}
