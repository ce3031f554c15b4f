// The lines of an ICS file. node-ical's own parser reads times in this machine's zone, and fails a whole file for one bad event.

export interface Property {
  /** By their names in capitals. */
  params: ReadonlyMap<string, string>;
  value: string;
}

/** The properties of an event, or of the calendar itself. */
export class Component {
  private readonly properties = new Map<string, Property[]>();

  add(name: string, property: Property): void {
    if (!this.properties.has(name)) this.properties.set(name, []);
    this.properties.get(name)?.push(property);
  }

  all(name: string): readonly Property[] {
    return this.properties.get(name) ?? [];
  }

  /** Empty if there is none. */
  value(name: string): string {
    return this.all(name)[0]?.value ?? "";
  }
}

export interface Ics {
  calendar: Component;
  events: Component[];
  /** The lines of each VTIMEZONE, by its TZID. */
  zones: Map<string, string[]>;
}

/** Splits at each separator that is outside quotes, up to the colon that starts the value. */
function partsOf(line: string): { head: string[]; value: string } {
  const head: string[] = [];
  let [start, isQuoted] = [0, false];
  for (let index = 0; index < line.length; index++) {
    const sign = line[index];
    if (sign === '"') isQuoted = !isQuoted;
    if (isQuoted || (sign !== ";" && sign !== ":")) continue;
    head.push(line.slice(start, index));
    start = index + 1;
    if (sign === ":") break;
  }
  return { head, value: line.slice(start).trim() };
}

function paramOf(written: string): [string, string] {
  const [name = "", ...rest] = written.split("=");
  return [name.toUpperCase(), rest.join("=").replaceAll('"', "")];
}

export function unescaped(text: string): string {
  return text.replace(/\\(.)/g, (_whole, sign: string) => (sign.toLowerCase() === "n" ? " " : sign));
}

export function parseIcs(text: string): Ics {
  const ics: Ics = { calendar: new Component(), events: [], zones: new Map() };
  const open: string[] = [];
  let zoneLines: string[] = [];
  for (const line of text.replace(/\r?\n[ \t]/g, "").split(/\r?\n/)) {
    const { head, value } = partsOf(line);
    const [name = "", ...params] = head;
    const [key, word] = [name.toUpperCase(), value.toUpperCase()];
    if (key === "BEGIN") {
      open.push(word);
      if (word === "VEVENT") ics.events.push(new Component());
      if (word === "VTIMEZONE") zoneLines = [];
    }
    const inside = open.at(-1);
    if (open[1] === "VTIMEZONE") zoneLines.push(line);
    if (inside === "VTIMEZONE" && key === "TZID") ics.zones.set(unescaped(value), zoneLines);
    // An alarm within an event has attendees and a duration of its own.
    const owner = inside === "VEVENT" ? ics.events.at(-1) : inside === "VCALENDAR" ? ics.calendar : undefined;
    if (key === "END") open.pop();
    else if (value !== "") owner?.add(key, { params: new Map(params.map(paramOf)), value });
  }
  return ics;
}
