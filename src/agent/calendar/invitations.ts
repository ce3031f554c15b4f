import type { Component, Property } from "./ics.js";

function addressOf({ value }: Pick<Property, "value">): string {
  return value.toLowerCase().replace(/^mailto:/, "");
}

function hasAccepted({ params }: Property): boolean {
  return params.get("PARTSTAT")?.toUpperCase() === "ACCEPTED";
}

/** The addresses of a calendar's owner. Google names a person's main calendar by theirs. */
export function ownersOf(calendar: Component, emails: readonly string[]): string[] {
  const name = calendar.value("X-WR-CALNAME");
  const addresses = emails.length === 0 && /^[^\s@]+@[^\s@]+$/.test(name) ? [name] : emails;
  return addresses.map((value) => addressOf({ value }));
}

/**
 * Whether the owner made an event or said yes to it. Anyone can put an invitation in a calendar. If it is not known
 * which attendee is the owner, it is `likely` once they have all accepted.
 */
export function consentTo(event: Component, owners: readonly string[]): "given" | "likely" | "none" {
  // Outlook publishes no attendees, and marks an unanswered invitation so.
  if (event.value("X-MICROSOFT-CDO-BUSYSTATUS").toUpperCase() === "TENTATIVE") return "none";
  const [[organiser], attendees] = [event.all("ORGANIZER"), event.all("ATTENDEE")];
  if (!organiser && attendees.length === 0) return "given";
  if (owners.length === 0) return attendees.every(hasAccepted) ? "likely" : "none";
  const own = attendees.filter((attendee) => owners.includes(addressOf(attendee)));
  const isGiven = own.length > 0 ? own.some(hasAccepted) : organiser && owners.includes(addressOf(organiser));
  return isGiven ? "given" : "none";
}
