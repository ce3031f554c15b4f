import ical, { type VEvent } from "node-ical";
import { Temporal } from "temporal-polyfill";
import { inZone } from "../../model/local-time.js";
import type { Ics, Property } from "./ics.js";

/** The name under which node-ical looks for a known zone with a VTIMEZONE's offsets. */
const CUSTOM_ZONE = "Customized Time Zone";

/** A time on some zone's clock. */
export interface Stamp {
  /** What that clock shows, counted as if it were UTC, so that a day is always 24 hours. */
  wallMs: number;
  zone: string;
  isDate: boolean;
}

export function instantOf({ wallMs, zone }: Pick<Stamp, "wallMs" | "zone">): number {
  if (zone === "UTC") return wallMs;
  return inZone(wallMs, "UTC").toPlainDateTime().toZonedDateTime(zone).epochMilliseconds;
}

export function wallOf(instantMs: number, zone: string): number {
  return instantMs + inZone(instantMs, zone).offsetNanoseconds / 1e6;
}

function known(zone: string | undefined): string | undefined {
  try {
    return zone && new Temporal.ZonedDateTime(0n, zone).timeZoneId;
  } catch {
    return undefined;
  }
}

/** A calendar with one event, whose UID is `one`. */
export function calendarOf(lines: readonly string[], before: readonly string[] = []): string {
  const event = ["BEGIN:VEVENT", "UID:one", ...lines, "END:VEVENT"];
  return ["BEGIN:VCALENDAR", ...before, ...event, "END:VCALENDAR"].join("\r\n");
}

/** Has node-ical read one event with these lines. */
export function libraryEvent(lines: readonly string[], before: readonly string[] = []): VEvent {
  return ical.sync.parseICS(calendarOf(lines, before)).one as VEvent;
}

/** Reads a calendar's times. A date, or a time with no zone that can be told, is in the home's. */
export class Times {
  private readonly zones = new Map<string, string>();

  constructor(
    private readonly described: Ics["zones"],
    private readonly homeZone: string,
    private readonly year: number,
  ) {}

  /** Throws if it is no time. `zone` is for one that names none. */
  read({ params, value }: Property, zone = this.homeZone): Stamp {
    const [, year, month, day, hour, minute = "00", second = "00", utc] =
      /^(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)(\d\d)?)?(Z)?$/i.exec(value.trim()) ?? [];
    const wallMs = Date.parse(`${year}-${month}-${day}T${hour ?? "00"}:${minute}:${second}Z`);
    if (Number.isNaN(wallMs)) throw new Error("A time in it cannot be read.");
    if (hour === undefined) return { wallMs, zone: this.homeZone, isDate: true };
    const name = params.get("TZID");
    return { wallMs, zone: utc ? "UTC" : name ? this.zoneNamed(name) : zone, isDate: false };
  }

  private zoneNamed(name: string): string {
    const zone = this.zones.get(name) ?? this.find(name) ?? this.homeZone;
    this.zones.set(name, zone);
    return zone;
  }

  /** By its IANA name, also at the end of a vendor's path, by its Windows name, or by its own offsets. */
  private find(name: string): string | undefined {
    const askFor = (asked: string, lines?: string[]): string | undefined =>
      known(libraryEvent([`DTSTART;TZID="${asked}":${this.year}0101T000000`], lines).start.tz);
    const lines = this.described
      .get(name)
      ?.map((line) => (/^TZID[:;]/i.test(line) ? `TZID:${CUSTOM_ZONE}` : line));
    // For these names the library would guess this machine's zone.
    const isCustom = /^(Customized Time Zone|tzone:|\(no TZ)/.test(name);
    return (
      known(name) ??
      known(name.split("/").slice(-2).join("/")) ??
      (isCustom ? undefined : askFor(name)) ??
      (lines && askFor(CUSTOM_ZONE, lines))
    );
  }
}
