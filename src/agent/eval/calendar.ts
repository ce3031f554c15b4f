/** Local times in Berlin, such as `2027-01-12 14:00`. */
export type Appointment = [from: string, until: string, title: string];

export const CALENDAR_FILE = "calendar.ics";

/** The agent's settings for that file. */
export const CALENDARS = [
  { source: `./${CALENDAR_FILE}`, titles: { home: ["home office"], away: ["trip"], guests: ["visit"] } },
];

export function calendarText(appointments: readonly Appointment[]): string {
  const stamp = (time: string): string =>
    `TZID=Europe/Berlin:${time.replace(" ", "T").replace(/[-:]/g, "")}00`;
  const events = appointments.flatMap(([from, until, title], index) => [
    "BEGIN:VEVENT",
    `UID:${index}`,
    `DTSTART;${stamp(from)}`,
    `DTEND;${stamp(until)}`,
    `SUMMARY:${title}`,
    "END:VEVENT",
  ]);
  return ["BEGIN:VCALENDAR", "VERSION:2.0", ...events, "END:VCALENDAR"].join("\r\n");
}
