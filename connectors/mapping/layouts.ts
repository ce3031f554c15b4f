import { mapValues } from "../../src/model/json.js";
import type { HttpMapping } from "../http/settings.js";
import type { MqttMapping } from "../mqtt/settings.js";
import type { Layout, Places } from "./codec.js";

function layoutOf<Place, Rule extends Place, Point extends Place>(
  mapping: Place & { properties?: Record<string, Rule>; points?: Record<string, Point> },
  placesOf: (place: Place) => Places,
) {
  const { properties, points } = mapping;
  const placed = <Entry extends Place>(entry: Entry): Entry & Places => ({ ...entry, ...placesOf(entry) });
  return {
    ...placesOf(mapping),
    properties: properties && mapValues(properties, placed),
    points: points && mapValues(points, placed),
  };
}

export function mqttLayout(mapping: MqttMapping): Layout {
  return layoutOf(mapping, (place: Pick<MqttMapping, "state_topic" | "command_topic">) => ({
    source: place.state_topic,
    target: place.command_topic,
  }));
}

export function httpLayout(mapping: HttpMapping): Layout {
  return layoutOf(mapping, (place: Pick<HttpMapping, "state_url" | "command_url">) => ({
    source: place.state_url,
    target: place.command_url,
  }));
}
