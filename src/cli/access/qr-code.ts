import { renderUnicodeCompact } from "uqr";

const WHITE_ON_BLACK = "\u001b[97;40m";
const RESET = "\u001b[0m";

/** The blocks stand for the light squares, so the colours are set: a light terminal would show a negative. */
export function terminalQrCode(text: string): string {
  const rows = renderUnicodeCompact(text, { border: 2 }).split("\n");
  return rows.map((row) => WHITE_ON_BLACK + row + RESET).join("\n");
}
