import { z } from "zod";
import { dig, type Path } from "../payload.js";

const KEY = String.raw`[^.[\]]+`;
const BRACKETED = String.raw`\[(\d{1,3}|"[^"]+")\]`;
const WHOLE_PATH = new RegExp(String.raw`^(\.|(${KEY}|${BRACKETED})(\.${KEY}|${BRACKETED}){0,15})$`);
const PART = new RegExp(`${BRACKETED}|${KEY}`, "g");
/** How JSONPath names the whole document. */
const ROOT = /^\$(?=$|[.[])/;

export const wirePath = z
  .string()
  .regex(WHOLE_PATH, 'must be a path such as meters[0].power or obis["1.8.0"], or "." for the whole payload');

export function parsePath(text: string): Path {
  return [...text.replace(ROOT, "").matchAll(PART)].map(([key, bracketed]) => {
    if (bracketed === undefined) return key;
    return bracketed.startsWith('"') ? bracketed.slice(1, -1) : Number(bracketed);
  });
}

/** A document with a value put at a path. */
export function placed(document: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const inner = placed(dig(document, key), rest, value);
  if (typeof key === "string") return { ...(document as object), [key]: inner };
  return Object.assign(Array.isArray(document) ? document : [], { [key]: inner });
}
