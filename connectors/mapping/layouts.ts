import { mapValues } from "../../src/model/json.js";
import type { HttpMapping } from "../http/settings.js";
import type { MqttMapping } from "../mqtt/settings.js";
import type { Layout } from "./codec.js";

export function mqttLayout({ state_topic, command_topic, properties }: MqttMapping): Layout {
  return {
    source: state_topic,
    target: command_topic,
    properties:
      properties &&
      mapValues(properties, (rule) => ({ ...rule, source: rule.state_topic, target: rule.command_topic })),
  };
}

export function httpLayout({ state_url, command_url, properties }: HttpMapping): Layout {
  return {
    source: state_url,
    target: command_url,
    properties:
      properties &&
      mapValues(properties, (rule) => ({ ...rule, source: rule.state_url, target: rule.command_url })),
  };
}
