import { heatSourceChoices, proposeRooms } from "../../climate/proposals.js";
import type { RoomSettings } from "../../model/climate.js";
import { canonicalJson } from "../../model/json.js";
import { hashSecret } from "../../model/secret.js";
import { PRICES, roomChoice, type SetupStatus } from "../../model/setup.js";
import { nameWords } from "../../model/words/names.js";
import { choiceOf } from "../config-changes.js";
import type { Settings } from "../settings.js";

// The parts of a config that an owner can change. Each has a revision of its own, so two owners clash only over one.

function revisionOf(part: unknown): string {
  return hashSecret(canonicalJson([part])).slice(0, 16);
}

export function roomPart(id: string, settings: RoomSettings): SetupStatus["rooms"][number] {
  const { name = nameWords(id), thermostats, heaters, sensor, windows, calls_heat_source } = settings;
  const room = { name, thermostats, heaters, sensor, windows, calls_heat_source };
  return { id, revision: revisionOf(room), room };
}

export function proposalsOf(settings: Settings): SetupStatus["proposals"] {
  return proposeRooms(settings).flatMap((proposal) => roomChoice.strip().safeParse(proposal).data ?? []);
}

export function heatSourcePart(settings: Settings): SetupStatus["heat_source"] {
  const device = settings.climate.heat_source?.device;
  const choice =
    device === undefined ? undefined : { device, rests_on: settings.devices[device]?.safe?.on === true };
  return { revision: revisionOf(choice), choice, plugs: heatSourceChoices(settings) };
}

export function tariffPart({ energy }: Settings): SetupStatus["tariff"] {
  const choice = energy && {
    currency: energy.currency,
    import_price: choiceOf(energy.import_price),
    export_price: choiceOf(energy.export_price),
  };
  return { revision: revisionOf(choice), choice, by_hand: PRICES.filter((key) => choice && !choice[key]) };
}
