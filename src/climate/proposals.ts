import { type ClimateSections, membersOf, type Week, zonesOf } from "../model/climate.js";
import type { DeviceSettings } from "../model/device.js";
import { idForName, latinWords, takeFreeId } from "../model/id-for-name.js";
import { capitalise } from "../model/words/names.js";

// Guesses at a home's rooms. A wrong member does more harm than a missing one, so what is in doubt is left out.

/** A room's keys for the config, and its id. */
export interface RoomProposal {
  id: string;
  name: string;
  thermostats: string[];
  sensor?: string;
  windows?: string[];
  first_week: Week;
}

export interface Furnishing extends ClimateSections {
  devices: Readonly<Record<string, Pick<DeviceSettings, "kind" | "name" | "room" | "readings">>>;
  variables: Readonly<Record<string, unknown>>;
}

/** Matches any of these words, whole. They are English, German, Dutch and French, as `latinWords` spells them. */
function anyOf(words: string): RegExp {
  return new RegExp(`\\b(?:${words.trim().split(/\s+/).join("|")})\\b`);
}

const VALVE = anyOf(`trv\\w* valve thermostat radiator heating heater climate heizung heizkorper\\w* ventil
  thermostaat radiatorkraan verwarming vanne radiateur chauffage`);
const WINDOW = anyOf("windows? skylight \\w*fenster\\w* raam fenetre balcony patio balkontur terrassentur");
const FITTING =
  anyOf(`sensor temp temperature temperatur temperatuur thermometer humidity wall contact kontakt
  door opening capteur left right links rechts gauche droite`);
/** A week would set these to heat, or they serve more than a room. */
const NO_VALVE = anyOf(
  "ac aircon airco conditioner conditioning klima\\w* clim boiler water pump pool sauna fridge",
);
/** Thermometers that are in a room, and do not measure its air. */
const NOT_THE_AIR =
  anyOf(`fridge refrigerator freezer oven kuhlschrank gefrier\\w* koelkast frigo outdoors? outside
  aussen\\w* buiten exterieur floor water pipe flow return boiler tank cpu device internal battery plug switch
  dew target setpoint aquarium printer`);
const HEAT_SOURCE = anyOf(
  "boiler furnace burner pump heating \\w*kessel therme \\w*pumpe \\w*ketel chaudiere",
);

/** Each gives the warm and the cool setpoint, and the times at which they take turns, starting with the warm one. */
const HABITS = [
  {
    rooms: anyOf("nursery baby\\w* kids? child\\w* kinder\\w* enfants?"),
    ...{ warm: 20, cool: 18, workdays: "06:30 19:30", weekends: "07:00 19:30" },
  },
  {
    rooms:
      anyOf(`guests? spare hall\\w* landing corridor stairs utility laundry cellar basement garage toilet wc
      gast\\w* flur keller gang couloir entree`),
    ...{ warm: 17, cool: 16, workdays: "07:00 22:00", weekends: "08:00 22:00" },
  },
  {
    rooms: anyOf("bath\\w* shower ensuite bad badezimmer badkamer bains?"),
    ...{ warm: 22, cool: 17, workdays: "06:00 08:30 19:00 22:00", weekends: "07:30 10:00 19:00 22:30" },
  },
  {
    rooms: anyOf("bed\\w* schlaf\\w* slaap\\w* chambre"),
    ...{ warm: 19, cool: 16, workdays: "06:00 08:00 21:00 23:00", weekends: "07:30 09:30 21:30 23:30" },
  },
  {
    rooms: anyOf("office study buro arbeitszimmer kantoor bureau"),
    ...{ warm: 20, cool: 16, workdays: "08:00 18:00", weekends: "" },
  },
  {
    rooms: anyOf("kitchen kuche keuken cuisine"),
    ...{ warm: 19, cool: 16, workdays: "06:30 21:00", weekends: "08:00 21:00" },
  },
];
const LIVING = { warm: 21, cool: 17, workdays: "06:30 22:00", weekends: "08:00 23:00" };

function says(name: string, words: RegExp): boolean {
  return words.test(latinWords(name).join(" "));
}

/** A week that suits a room of this name. One that says nothing of its use gets a living room's. */
export function firstWeekFor(name: string): Week {
  const { warm, cool, workdays, weekends } = HABITS.find(({ rooms }) => says(name, rooms)) ?? LIVING;
  const day = (times: string): Week[string] =>
    Object.fromEntries(times.split(" ").map((time, index) => [time, index % 2 === 0 ? warm : cool]));
  return { "mon-fri": day(workdays), ...(weekends && { "sat,sun": day(weekends) }) };
}

/** What a device's name says of where it is: `Lounge TRV 2` is in `Lounge`, and `Bedroom 2 valve` in `Bedroom 2`. */
function placeIn(name: string): string {
  const words = name.match(/[\p{L}\p{M}\p{N}'’]+/gu) ?? [];
  const isFitting = (word = ""): boolean => [VALVE, WINDOW, FITTING].some((list) => says(word, list));
  const kept = words.filter(
    (word, index) => !isFitting(word) && !(/^\d+$/.test(word) && isFitting(words[index - 1])),
  );
  // A Zigbee device that nobody has named goes by its address.
  return kept.some((word) => /^0x[\da-f]{8,}$/i.test(word)) ? "" : capitalise(kept.join(" "));
}

/** Equal for `Living room` and `livingroom`. */
function keyOf(place: string): string {
  return place.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

/** Devices, variables, rooms and tanks share one space of ids. */
export function takenIds({ devices, variables, rooms, hot_water }: Furnishing): Set<string> {
  return new Set([devices, variables, rooms, hot_water].flatMap(Object.keys));
}

/** It joins `taken`. */
export function roomIdFor(name: string, taken: Set<string>): string {
  const id = idForName(name, "room");
  return takeFreeId(taken.has(id) ? `${id}_${id.endsWith("room") ? "zone" : "room"}` : id, taken);
}

/** The rooms that the config's devices suggest, by their `room`, which is an area in Home Assistant, or by their names. */
export function proposeRooms(home: Furnishing): RoomProposal[] {
  const { devices, rooms } = home;
  const all = Object.entries(devices).map(([id, { kind, name = id, room, readings }]) => {
    const place = room ?? placeIn(name);
    return { id, kind, name, readings, place, key: keyOf(place) };
  });
  const members = new Set(Object.values(rooms).flatMap(membersOf));
  const existing = new Set(Object.entries(rooms).flatMap(([id, { name = id }]) => [keyOf(id), keyOf(name)]));
  const valves = all.filter(
    ({ id, kind, name, key }) =>
      kind === "thermostat" && key && !members.has(id) && !existing.has(key) && !says(name, NO_VALVE),
  );
  const taken = takenIds(home);

  return [...new Map(valves.toReversed().map(({ key, place }) => [key, place]))]
    .reverse()
    .map(([key, name]) => {
      const sensors = all.filter((one) => one.key === key && one.kind === "sensor");
      const windows = sensors.filter((one) => one.readings.open === "boolean" && says(one.name, WINDOW));
      const thermometers = sensors.filter(
        (one) =>
          one.readings.temperature === "number" &&
          !one.readings.open &&
          !says(one.name, VALVE) &&
          (keyOf(placeIn(one.name)) === key || !says(one.name, NOT_THE_AIR)),
      );
      const sensor = thermometers.find((one) => keyOf(placeIn(one.name)) === key) ?? thermometers[0];
      return {
        id: roomIdFor(name, taken),
        name,
        thermostats: valves.filter((one) => one.key === key).map((one) => one.id),
        ...(sensor && { sensor: sensor.id }),
        ...(windows.length > 0 && { windows: windows.map((one) => one.id) }),
        first_week: firstWeekFor(name),
      };
    });
}

/** The plugs that could switch the boiler, those named like one first. */
export function heatSourceChoices(home: Furnishing): string[] {
  const { devices } = home;
  const members = new Set(Object.values(zonesOf(home)).flatMap(membersOf));
  const isLikely = (id: string): number => Number(says(devices[id]?.name ?? id, HEAT_SOURCE));
  return Object.keys(devices)
    .filter((id) => devices[id]?.kind === "plug" && !members.has(id))
    .sort((a, b) => isLikely(b) - isLikely(a));
}
