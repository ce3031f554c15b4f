import type { Register } from "./settings.js";

// Numbers to and from 16-bit registers.

type Type = Register["type"];

const FORMS = {
  uint16: { size: 1, read: "readUInt16BE", write: "writeUInt16BE", sunspecNone: 0xffff },
  int16: { size: 1, read: "readInt16BE", write: "writeInt16BE", sunspecNone: 0x8000 },
  uint32: { size: 2, read: "readUInt32BE", write: "writeUInt32BE", sunspecNone: 0xffff_ffff },
  int32: { size: 2, read: "readInt32BE", write: "writeInt32BE", sunspecNone: 0x8000_0000 },
  float32: { size: 2, read: "readFloatBE", write: "writeFloatBE", sunspecNone: undefined },
} as const;

/** Some devices mark no value with the largest float, in place of NaN. */
const LARGEST_FLOAT = 3.4e38;

export function sizeOf(type: Type): number {
  return FORMS[type].size;
}

/** Null for a code that means no value. */
export function fromWords(
  words: readonly number[],
  { type, model, no_value }: Pick<Register, "type" | "model" | "no_value">,
  lowFirst: boolean,
): number | null {
  const bytes = Buffer.alloc(2 * words.length);
  for (const [index, word] of (lowFirst ? [...words].reverse() : words).entries())
    bytes.writeUInt16BE(word, 2 * index);
  const none = no_value ?? (model === undefined ? undefined : FORMS[type].sunspecNone);
  if (bytes.readUIntBE(0, bytes.length) === none) return null;
  const amount = bytes[FORMS[type].read]();
  if (type !== "float32") return amount;
  return Math.abs(amount) < LARGEST_FLOAT ? Number(amount.toPrecision(7)) : null;
}

/** Undefined for a number that does not fit, which must never wrap round to another. */
export function toWords(amount: number, type: Type, lowFirst: boolean): number[] | undefined {
  const { size, write } = FORMS[type];
  const bytes = Buffer.alloc(2 * size);
  if (!(Math.abs(amount) < LARGEST_FLOAT)) return undefined;
  try {
    bytes[write](type === "float32" ? amount : Math.round(amount));
  } catch {
    return undefined;
  }
  const words = Array.from({ length: size }, (_, index) => bytes.readUInt16BE(2 * index));
  return lowFirst ? words.reverse() : words;
}
