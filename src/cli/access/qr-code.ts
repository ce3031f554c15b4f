import { renderUnicodeCompact } from "uqr";
import type { Pairing } from "../../model/access.js";
import { isLoopback } from "../../server/address.js";

const WHITE_ON_BLACK = "\u001b[97;40m";
const RESET = "\u001b[0m";

/** A link's QR code for a terminal. One that leads to this machine's loopback is no use to a phone, and has none. */
export function qrCodeOf({ url }: Pairing): string | undefined {
  if (isLoopback(url)) return undefined;
  // The blocks stand for the light squares, so the colours are set: on a light terminal it would be a negative.
  const rows = renderUnicodeCompact(url, { border: 2 }).split("\n");
  return rows.map((row) => WHITE_ON_BLACK + row + RESET).join("\n");
}
