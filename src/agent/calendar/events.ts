import { setImmediate as letOthersRun } from "node:timers/promises";
import { messageOf } from "../../model/errors.js";
import { type Component, parseIcs, unescaped } from "./ics.js";
import { consentTo, ownersOf } from "./invitations.js";
import { labelOf } from "./labels.js";
import { occurrencesOf, type Period } from "./occurrences.js";
import type { CalendarLabel, CalendarSettings } from "./settings.js";
import { Times } from "./times.js";

const MAX_TITLE_LENGTH = 200;
const MAX_OCCURRENCES = 10_000;

export interface CalendarEvent extends Period {
  /** Free text. */
  title: string;
  label?: CalendarLabel;
  busy: boolean;
}

function byUid(events: readonly Component[]): Component[][] {
  const series = new Map<string | Component, Component[]>();
  for (const event of events) {
    const key = event.value("UID") || event;
    if (!series.has(key)) series.set(key, []);
    series.get(key)?.push(event);
  }
  return [...series.values()];
}

/** The events that overlap a period, and what is wrong with each that could not be read. */
export async function eventsIn(
  text: string,
  settings: CalendarSettings,
  period: Period & { timeZone: string },
  deadline: AbortSignal,
): Promise<{ events: CalendarEvent[]; faults: string[] }> {
  const ics = parseIcs(text);
  const times = new Times(ics.zones, period.timeZone, new Date(period.fromMs).getUTCFullYear());
  const owners = ownersOf(ics.calendar, settings.emails);
  const counts = (event: Component): boolean =>
    event.value("STATUS").toUpperCase() !== "CANCELLED" && consentTo(event, owners) !== "none";
  const [events, faults]: [CalendarEvent[], string[]] = [[], []];
  for (const series of byUid(ics.events)) {
    try {
      for (const { event, fromMs, toMs, isAllDay } of await occurrencesOf(series, counts, period, times)) {
        const title = unescaped(event.value("SUMMARY").slice(0, MAX_TITLE_LENGTH));
        const label = consentTo(event, owners) === "given" ? labelOf(title, settings) : undefined;
        // Google and Outlook mark every all-day event as free, a holiday too.
        const busy = isAllDay || label !== undefined || event.value("TRANSP").toUpperCase() !== "TRANSPARENT";
        events.push({ fromMs, toMs, title, label, busy });
      }
    } catch (error) {
      faults.push(messageOf(error));
    }
    if (events.length > MAX_OCCURRENCES)
      throw new Error(`It has over ${MAX_OCCURRENCES} events in those days.`);
    await letOthersRun();
    deadline.throwIfAborted();
  }
  return { events, faults };
}
