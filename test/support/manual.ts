import { readFileSync } from "node:fs";

/** The code blocks of one language on a page of the manual. */
export function examplesIn(page: string, language: string) {
  const text = readFileSync(new URL(`../../docs/${page}`, import.meta.url), "utf8");
  return [...text.matchAll(/^```(\w+)\n(.*?)^```/gms)].flatMap(([, name, code = ""]) =>
    name === language ? code : [],
  );
}
