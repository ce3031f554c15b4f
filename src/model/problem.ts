/** A place in a YAML file, as the keys and list positions that lead to it. */
export type KeyPath = readonly PropertyKey[];

/** A YAML file that has passed its schema, with a way to point at any part of it. */
export interface LoadedFile<Content> {
  /** Relative to the home. */
  name: string;
  text: string;
  content: Content;
  /** `file:line:column: sentence`. `offset` moves the column into a text value, such as a condition. */
  problem(path: KeyPath, sentence: string, offset?: number): string;
}

/** Everything that is wrong with some files, a line each, starting with `file:line:column`. */
export class ConfigError extends Error {
  constructor(readonly problems: readonly string[]) {
    super(problems.join("\n"));
  }
}
