import type { Device } from "../../model/device.js";
import { isRecord, mapValues, nestsWithin, own, parseJson } from "../../model/json.js";
import { settable } from "../../model/settable.js";
import type { ToolOffer } from "../chat.js";
import { mendDuration } from "./duration.js";

// Mends how a model wrote an argument, and never what it asked for. What has two readings reaches the door as it is.

type Schema = Record<string, unknown>;

const NUMBER = /^[+-]?\d{1,15}(\.\d+)?$/;
const BOOLEANS: Record<string, boolean> = { true: true, false: false };
const SWITCH: Record<string, boolean> = { ...BOOLEANS, on: true, off: false };

const schemaOf = (value: unknown): Schema => (isRecord(value) ? value : {});
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [value]);
const plain = (words: string): string =>
  words
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, " ");

function only<Item>(items: readonly Item[]): Item | undefined {
  return items.length === 1 ? items[0] : undefined;
}

function unquote(text: string): unknown {
  const parsed = parseJson(text);
  if (typeof parsed !== "object" || parsed === null || !nestsWithin(parsed)) return text;
  // The SDK leaves such JSON unread on purpose.
  return /"(__proto__|constructor)":/.test(JSON.stringify(parsed)) ? text : parsed;
}

/** A place's name stays for a tool that takes places. For any other, it can only mean the room of that name. */
function mendDevice(written: string, devices: readonly Device[], takesPlaces: boolean): string {
  if (devices.some(({ id }) => id === written)) return written;
  const meant = only(devices.filter(({ id, name }) => [id, name ?? id].map(plain).includes(plain(written))));
  const isPlace = devices.some(({ room, groups }) => [room, ...groups].includes(written));
  return !meant || (isPlace && (takesPlaces || !meant.has_week)) ? written : meant.id;
}

function mendText(text: string, name: string, schema: Schema): unknown {
  const types = listOf(schema.type);
  const choice = only(
    listOf(schema.enum).filter((one) => typeof one === "string" && plain(one) === plain(text)),
  );
  if (choice !== undefined) return choice;
  if (types.includes("string")) return text;
  if (types.includes("number") || types.includes("integer"))
    return NUMBER.test(text.trim()) ? Number(text) : text;
  if (types.includes("boolean"))
    return own(name === "on" ? SWITCH : BOOLEANS, text.trim().toLowerCase()) ?? text;
  return types.includes("object") || types.includes("array") ? unquote(text) : text;
}

function isLeftBlank(value: unknown, schema: Schema): boolean {
  if (value === null) return !listOf(schema.type).includes("null");
  return typeof value === "string" && value.trim() === "";
}

/** `settings` are those of the device that the call names, for the keys that its tool's schema leaves open. */
function mendValue(written: unknown, name: string, schema: Schema, settings: Schema): unknown {
  const value = typeof written === "string" ? mendText(written, name, schema) : written;
  if (Array.isArray(value))
    return value.map((item) => mendValue(item, name, schemaOf(schema.items), settings));
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).flatMap(([key, item]) => {
    const wanted = { ...schemaOf(own(settings, key)), ...schemaOf(own(schemaOf(schema.properties), key)) };
    const isOptional = Object.keys(wanted).length > 0 && !listOf(schema.required).includes(key);
    if (isOptional && isLeftBlank(item, wanted)) return [];
    return [[key, mendValue(item, key, { ...schemaOf(schema.additionalProperties), ...wanted }, settings)]];
  });
  return Object.fromEntries(entries);
}

/** The keys by which the house's own tools name a device and a length of time. */
function mendNames(
  given: Record<string, unknown>,
  tool: string,
  devices: readonly Device[],
): Record<string, unknown> {
  return mapValues(given, (value, key) => {
    if (typeof value !== "string") return value;
    if (key === "device" || key === "room") return mendDevice(value, devices, tool === "home_read");
    return key === "for" ? mendDuration(value) : value;
  });
}

export function mendArguments(
  written: unknown,
  { name, parameters }: ToolOffer,
  devices: readonly Device[],
): unknown {
  if (isLeftBlank(written, {})) return {};
  const given = typeof written === "string" ? unquote(written) : written;
  if (!isRecord(given)) return given;
  // A mounted tool's "device" is none of ours.
  if (name.startsWith("mcp_")) return mendValue(given, "", parameters, {});
  const named = mendNames(given, name, devices);
  const device = devices.find(({ id }) => id === named.device);
  return mendValue(named, "", parameters, device ? settable(device, undefined) : {});
}
