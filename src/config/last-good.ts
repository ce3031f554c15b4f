import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { canonicalJson } from "../model/json.js";

/** Files as they are written, by their names in the home. */
export type Texts = Readonly<Record<string, string>>;

/**
 * A copy of the files that last loaded, laid out as a home is. The config may hold passwords, so only its owner
 * can read the copy, and it is no part of the database or of a backup.
 */
export class LastGood {
  private readonly path: string;
  /** Where the copy is for a moment, while a new one takes its place. */
  private readonly aside: string;

  constructor(dataDirectory: string) {
    this.path = join(dataDirectory, "last-good");
    this.aside = `${this.path}.old`;
  }

  /** Undefined if there is no copy. */
  get folder(): string | undefined {
    return [this.path, this.aside].find(existsSync);
  }

  texts(): Texts {
    const { folder } = this;
    if (!folder) return {};
    const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name));
    return Object.fromEntries(paths.map((path) => [relative(folder, path), readFileSync(path, "utf8")]));
  }

  /** All or nothing, since files of two moments may not load together. */
  replace(texts: Texts): void {
    if (canonicalJson(texts) === canonicalJson(this.texts())) return;
    const draft = `${this.path}.new`;
    const remove = (folder: string): void => rmSync(folder, { recursive: true, force: true });
    remove(draft);
    for (const [name, text] of Object.entries(texts)) {
      mkdirSync(dirname(join(draft, name)), { recursive: true, mode: 0o700 });
      writeFileSync(join(draft, name), text, { mode: 0o600, flush: true });
    }
    if (existsSync(this.path)) {
      remove(this.aside);
      renameSync(this.path, this.aside);
    }
    renameSync(draft, this.path);
    remove(this.aside);
  }
}
