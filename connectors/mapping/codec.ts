import type { Abilities, Report, SendOutcome } from "../../src/model/connector.js";
import type { DeviceSettings } from "../../src/model/device.js";
import { own, parseJson } from "../../src/model/json.js";
import { KINDS, type Property, type State, type Value } from "../../src/model/kinds.js";
import { ourUnit, saysUnknown } from "../../src/model/units.js";
import { dig, type Path, parseRecord } from "../payload.js";
import { namesIn, type Readings, reportOf, SHOWS_RESERVE } from "../reading.js";
import type { Reporter } from "../reporter.js";
import { Field } from "./field.js";
import { ForeignModes } from "./foreign-modes.js";
import { parsePath, placed } from "./path.js";
import type { MappedProperty } from "./settings.js";

/** Where reports come from and commands go to: topics, or URLs. */
export interface Places {
  source?: string;
  target?: string;
}

/** A mapping, with its transport's words taken out. */
export interface Layout extends Places {
  properties?: Record<string, MappedProperty & Places>;
  points?: Record<string, MappedProperty & Places & { write_only?: boolean }>;
}

export interface Message {
  target: string;
  /** A JSON document, or one plain value. */
  payload: unknown;
}

interface Entry extends Places {
  name: string;
  field: Field;
  /** For a mode with a table. */
  foreign?: ForeignModes;
  path: Path;
  commandPath: Path;
}

export const UNMAPPED: SendOutcome = { status: "not_sent", detail: "Its mapping has no way to send that." };

type Described = Pick<DeviceSettings, "kind" | "readings">;

export function propertyOf({ kind, readings }: Described, name: string): Property | undefined {
  const type = own(readings, name);
  const ofKind = own(KINDS[kind].properties, name);
  // A declared reading, such as a floor probe, may have the name of an internal setting.
  return type && (!ofKind || ofKind.internal) ? { type } : ofKind;
}

function entryOf(name: string, rule: MappedProperty & Places, layout: Places, property?: Property): Entry {
  return {
    name,
    field: new Field(rule, property),
    foreign: property?.values && rule.values && new ForeignModes(rule, property),
    source: rule.source ?? layout.source,
    target: rule.read_only ? undefined : (rule.target ?? layout.target),
    // A place of its own carries the bare value, unless a path says otherwise.
    path: parsePath(rule.path ?? (rule.source ? "." : name)),
    commandPath: parsePath(rule.command_path ?? (rule.target ? "." : (rule.path ?? name))),
  };
}

function entriesOf(device: Described, layout: Layout): Entry[] {
  return Object.entries(layout.properties ?? {}).map(([name, rule]) => {
    const property = propertyOf(device, name);
    return { ...entryOf(name, rule, layout, property), ...(!property?.writable && { target: undefined }) };
  });
}

function pointsOf(layout: Layout): Entry[] {
  return Object.entries(layout.points ?? {}).map(([name, rule]) => ({
    ...entryOf(name, rule, layout),
    ...(rule.write_only && { source: undefined }),
  }));
}

function rawOf({ path }: Entry, json: unknown, text: string): unknown {
  return json === undefined && path.length === 0 ? text.trim() : dig(json, ...path);
}

/** One message for each place. Undefined if the device has no way to be told some of it. */
function messagesOf(entries: readonly Entry[], values: readonly [string, Value][]): Message[] | undefined {
  const messages: Message[] = [];
  const documents = new Map<string, Message>();
  for (const [name, value] of values) {
    const entry = entries.find((one) => one.name === name);
    const wire = entry?.field.write(value) ?? entry?.foreign?.write(value);
    if (!entry?.target || wire === undefined) return undefined;
    const { target, commandPath } = entry;
    const joined = commandPath.length > 0 ? documents.get(target) : undefined;
    const message = joined ?? { target, payload: undefined };
    message.payload = placed(message.payload, commandPath, wire);
    if (!joined) messages.push(message);
    if (commandPath.length > 0) documents.set(target, message);
  }
  return messages;
}

/** Whether a null stands on the way to a value, as when a device has lost a whole sensor. */
function isCutOff(json: unknown, path: Path): boolean {
  return path.some((_, depth) => dig(json, ...path.slice(0, depth)) === null);
}

export function textOf(payload: unknown): string {
  return typeof payload === "string" ? payload : JSON.stringify(payload);
}

/** Turns a generic device's payloads into reports, and commands into its payloads. */
export class Codec {
  /** Undefined where the device speaks our own flat JSON. */
  private readonly entries: readonly Entry[] | undefined;

  readonly points: readonly Entry[];

  /** It has been heard to say something that we know, so its mapping is not plain wrong. */
  private understood = false;

  constructor(
    private readonly device: Described,
    private readonly layout: Layout,
    private readonly reporter?: Pick<Reporter, "unreadable" | "warnOnce">,
  ) {
    this.entries = layout.properties && entriesOf(device, layout);
    this.points = pointsOf(layout);
  }

  sources(): string[] {
    return this.places("source");
  }

  targets(): string[] {
    return this.places("target");
  }

  abilities(): Abilities {
    if (!this.entries) return this.layout.target ? {} : { offers: {} };
    const writable = this.entries.filter(({ target }) => target);
    const ofKind = KINDS[this.device.kind].properties;
    const measured = Object.entries(this.layout.properties ?? {}).flatMap(([name, { unit }]) =>
      unit && !own(ofKind, name) ? [[name, { type: "number", unit: ourUnit(unit) }] as const] : [],
    );
    const showsReserve =
      ofKind.reserve && this.entries.some(({ name, target }) => name === "reserve" && !target);
    const readings = { ...Object.fromEntries(measured), ...(showsReserve && SHOWS_RESERVE.readings) };
    return {
      ...(Object.keys(readings).length > 0 && { readings }),
      offers: Object.fromEntries(writable.map(({ name, field }) => [name, field.limits()])),
      reports: this.entries
        .map(({ name }) => name)
        .filter((name) => own(ofKind, name) && !ofKind[name]?.writable),
    };
  }

  decode(source: string, text: string): Report | undefined {
    if (this.entries) return this.decodeMapped(this.entries, source, text);
    const state = parseRecord(text);
    if (!state) this.reporter?.unreadable();
    else if (!this.understood) this.expectKnown(Object.keys(state));
    return state && reportOf(state);
  }

  encode(params: State): Message[] | undefined {
    const { entries, layout } = this;
    if (!entries) return layout.target ? [{ target: layout.target, payload: params }] : undefined;
    // The mode goes last, so that the device never starts towards its old setpoint or at its old power.
    const ordered = Object.entries(params).sort(([a], [b]) => Number(a === "mode") - Number(b === "mode"));
    return messagesOf(entries, ordered);
  }

  /** The points that a payload speaks of. */
  decodePoints(source: string, text: string): Readings {
    const json = this.points.length > 0 ? parseJson(text) : undefined;
    const spoken = this.points.filter(
      (point) => point.source === source && rawOf(point, json, text) !== undefined,
    );
    return Object.fromEntries(
      spoken.map((point) => [point.name, point.field.read(rawOf(point, json, text)) ?? null]),
    );
  }

  encodePoints(values: State): Message[] | undefined {
    return messagesOf(this.points, Object.entries(values));
  }

  private decodeMapped(entries: readonly Entry[], source: string, text: string): Report | undefined {
    const json = parseJson(text);
    const readings: Readings = {};
    let garbled = false;
    const here = entries.filter((entry) => entry.source === source);
    // The place may hold only points.
    if (here.length === 0) return undefined;
    for (const entry of here) {
      const { name, field, foreign, path } = entry;
      const raw = rawOf(entry, json, text);
      const value = field.read(raw) ?? foreign?.read(raw);
      if (value !== undefined) readings[name] = value;
      else if (raw !== undefined || isCutOff(json, path)) readings[name] = null;
      garbled ||= value === undefined && !saysUnknown(raw) && (raw !== undefined || typeof json !== "object");
    }
    const report = reportOf(readings);
    if (garbled) this.reporter?.unreadable();
    else if (!this.understood) this.expectKnown(namesIn(report));
    return namesIn(report).length > 0 ? report : undefined;
  }

  private expectKnown(names: readonly string[]): void {
    this.understood = names.some((name) => this.device.kind === "sensor" || propertyOf(this.device, name));
    if (!this.understood)
      this.reporter?.warnOnce(
        'sent JSON with none of its properties in it. Say where they stand under "properties"',
      );
  }

  private places(which: keyof Places): string[] {
    const all = [...(this.entries ?? [this.layout]), ...this.points];
    return [...new Set(all.flatMap((entry) => entry[which] ?? []))];
  }
}
