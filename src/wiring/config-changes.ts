import { isDeepStrictEqual } from "node:util";
import { type Entries, withEntries } from "../config/additions.js";
import { withValue } from "../config/edits.js";
import { CallError } from "../model/errors.js";
import type { LoadedFile } from "../model/problem.js";
import {
  type HeatSourceChoice,
  PRICES,
  priceChoice,
  type RoomChoice,
  type TariffChoice,
} from "../model/setup.js";
import type { TariffSettings } from "../planner/settings.js";
import type { Settings } from "./settings.js";
import { CONFIG_FILE } from "./stored-home.js";

// Each gives the config's text with one change in it. None checks the result, or writes it.

type Config = Pick<LoadedFile<Settings>, "text" | "content">;

/** `${NAME}` in the config would be filled from the environment, so no name may bring one. */
function asPlainText<Value>(value: Value): Value {
  return value === undefined ? value : JSON.parse(JSON.stringify(value).replaceAll("${", "$ {"));
}

function set(text: string, path: readonly string[], value: unknown): string {
  const edited = withValue(text, path, asPlainText(value));
  if (edited !== undefined) return edited;
  throw new CallError(
    "conflict",
    `Nothing was changed. ${path.join(".")} cannot be changed alone, as where a YAML anchor shares it. Edit ${CONFIG_FILE} by hand.`,
  );
}

/** A key that keeps its value is not touched, so a default stays unwritten and a `${NAME}` stays as it is. */
function setChanged(text: string, path: readonly string[], before: Entries, wanted: Entries): string {
  return Object.entries(wanted).reduce(
    (sum, [key, value]) => (isDeepStrictEqual(before[key], value) ? sum : set(sum, [...path, key], value)),
    text,
  );
}

export function withMore(text: string, section: "devices" | "rooms", entries: Entries): string {
  return withEntries(text, [section], asPlainText(entries));
}

export function withRoom({ text, content }: Config, id: string, room: RoomChoice | undefined): string {
  return room
    ? setChanged(text, ["rooms", id], { ...content.rooms[id] }, { ...room, sensor: room.sensor })
    : set(text, ["rooms", id], undefined);
}

export function withHeatSource({ text, content }: Config, choice: HeatSourceChoice | undefined): string {
  const path = ["climate", "heat_source"];
  if (!choice) return set(text, path, undefined);
  const { device, rests_on } = choice;
  const resting = set(text, ["devices", device, "safe"], { on: rests_on });
  return content.climate.heat_source
    ? set(resting, [...path, "device"], device)
    : set(resting, path, { device });
}

/** A price's keys that an owner can choose. Undefined for one that needs a secret or an address. */
export function choiceOf(price: TariffSettings): TariffChoice["import_price"] {
  return priceChoice.strip().safeParse(price).data;
}

export function withTariff({ text, content }: Config, tariff: TariffChoice): string {
  const { energy } = content;
  const { currency } = tariff;
  let edited = content.currency ? set(text, ["currency"], currency) : text;
  if (energy?.currency !== currency) edited = set(edited, ["energy", "currency"], currency);
  for (const key of PRICES) {
    const [before, wanted, path] = [energy?.[key], tariff[key], ["energy", key]];
    const present = before && choiceOf(before);
    if (!wanted || isDeepStrictEqual(present, wanted)) continue;
    if (before && !present)
      throw new CallError(
        "conflict",
        `Nothing was changed. That price comes from ${before.source}, which only ${CONFIG_FILE} can change.`,
      );
    // Keys that cannot be chosen, such as `url`, last for as long as their source does.
    const { fee, tax_percent, ...rest } = wanted;
    edited =
      present?.source === wanted.source && isWritten(edited, path)
        ? setChanged(edited, path, present, wanted)
        : set(edited, path, { ...rest, fee: fee || undefined, tax_percent: tax_percent || undefined });
  }
  return edited;
}

function isWritten(text: string, path: readonly string[]): boolean {
  return withValue(text, path, undefined) !== text;
}
