import { mapValues } from "../../src/model/json.js";
import { defineConnector } from "../definition.js";
import type { Find } from "../found.js";
import { present } from "../payload.js";
import {
  type HomeAssistantSettings,
  homeAssistantDevice,
  homeAssistantSections,
  inFull,
} from "./settings.js";

async function list(settings: HomeAssistantSettings | undefined, deadline: AbortSignal): Promise<Find[]> {
  return settings ? (await import("./list.js")).listHomeAssistant(settings, deadline) : [];
}

export const homeAssistant = defineConnector({
  device: homeAssistantDevice,
  load: () => import("./driver.js"),
  sections: homeAssistantSections,
  address: { entity: "", entities: "" },
  parts: ({ entity, entities }) => [entity, ...Object.values(entities ?? {})],
  advice: "Look its entities up in Home Assistant, where they may have been renamed or be unavailable.",
  modeEffects: ({ modes = {} }) => mapValues(present(modes), inFull),
  *problems({ home_assistant, show_in_home_assistant, mqtt }, [id]) {
    if (id && !home_assistant) {
      const fix = 'Add home_assistant: { url: "http://HOST:8123", token: TOKEN }.';
      yield [["devices", id, "connector"], `devices.${id} needs Home Assistant. ${fix}`];
    }
    if (show_in_home_assistant && !mqtt) {
      const fix = 'Add mqtt: { url: "mqtt://HOST:1883" }.';
      yield [["show_in_home_assistant"], `show_in_home_assistant needs the broker that it uses. ${fix}`];
    }
  },
  find: (_search, { home_assistant }, deadline) => home_assistant && list(home_assistant, deadline),
  server: {
    section: "home_assistant",
    advice: "Open home_assistant.url in a browser on this machine, and check home_assistant.token.",
    greet: async (config, deadline) =>
      `It takes the token, and has ${(await list(config.home_assistant, deadline)).length} entities that can be devices.`,
    async deviceFaults({ home_assistant }, devices, deadline) {
      if (!home_assistant) return [];
      const faults = await (await import("./list.js")).listUnitFaults(home_assistant, devices, deadline);
      const advice = "Name an entity in that unit, such as a template that converts this one.";
      return faults.map((fault) => ({ ...fault, advice }));
    },
  },
});
