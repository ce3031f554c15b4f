import { createReadStream } from "node:fs";

const MAX_CALENDAR_BYTES = 4 * 1024 * 1024;

async function open(place: string | URL, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
  if (typeof place === "string") return createReadStream(place, { signal });
  const response = await fetch(place, { signal });
  if (!response.ok || !response.body) throw new Error(`Its server answered ${response.status}.`);
  return response.body;
}

/** The text of a whole calendar, from a file or a URL. */
export async function download(place: string | URL, signal: AbortSignal): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of await open(place, signal)) {
    bytes += chunk.length;
    if (bytes > MAX_CALENDAR_BYTES) throw new Error("It is larger than 4 MiB.");
    chunks.push(chunk);
  }
  const text = new TextDecoder().decode(Buffer.concat(chunks));
  // A sign-in page would otherwise read as a free week.
  if (!/^BEGIN:VCALENDAR/m.test(text)) throw new Error("It is not an ICS calendar in UTF-8.");
  if (!/^END:VCALENDAR/m.test(text)) throw new Error("It is cut off before END:VCALENDAR.");
  return text;
}
