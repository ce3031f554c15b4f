const MAX_ID_LENGTH = 56;

/** The Latin words and the numbers of a name, in lower case and without accents. */
export function latinWords(name: string): string[] {
  return (
    name
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .replaceAll("ß", "ss")
      .match(/[a-z0-9]+/g) ?? []
  );
}

/** `Küche / Heizung` becomes `kuche_heizung`. A name with no Latin letter to start on is named for its kind. */
export function idForName(name: string, kind: string): string {
  const words = latinWords(name);
  return (/^[a-z]/.test(words[0] ?? "") ? words : [kind, ...words]).join("_").slice(0, MAX_ID_LENGTH);
}

/** The id, or else the id with the first number that is free. It joins `taken`. */
export function takeFreeId(base: string, taken: Set<string>): string {
  let id = base;
  for (let count = 2; taken.has(id); count += 1) id = `${base}_${count}`;
  taken.add(id);
  return id;
}
