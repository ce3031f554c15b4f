import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { z } from "zod";
import { messageOf } from "../model/errors.js";
import { ConfigError, type LoadedFile } from "../model/problem.js";
import { type ParseOptions, parseYaml } from "./yaml-file.js";

const MAX_FILE_BYTES = 1024 * 1024;

export function readText(homeDirectory: string, name: string): string {
  const path = join(homeDirectory, name);
  try {
    if (statSync(path).size > MAX_FILE_BYTES) throw new Error("It is larger than 1 MiB. Split it");
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    const cause = error instanceof TypeError ? "Save it as UTF-8" : messageOf(error);
    throw new ConfigError([`${name}:1:1: The file cannot be read. ${cause}.`]);
  }
}

/** Loads one file of a home, or throws a `ConfigError`. */
export function loadFile<Schema extends z.ZodType>(
  homeDirectory: string,
  name: string,
  schema: Schema,
  options?: ParseOptions,
): LoadedFile<z.output<Schema>> {
  return parseYaml(name, readText(homeDirectory, name), schema, options);
}

/** Text that changes when a file directly in one of the folders does. No file is read for it. */
export function stampOf(homeDirectory: string, folders: readonly string[]): string {
  const paths = folders
    .map((folder) => join(homeDirectory, folder))
    .flatMap((path) => (existsSync(path) ? readdirSync(path).map((name) => join(path, name)) : []));
  return JSON.stringify(
    paths.map((path) => {
      const { ino, size, ctimeMs } = statSync(path, { throwIfNoEntry: false }) ?? {};
      return [path, ino, size, ctimeMs];
    }),
  );
}

/** Runs a step of loading. Its problems join the list, so that one run reports them all. */
export function collect<Loaded>(problems: string[], load: () => Loaded): Loaded | undefined {
  try {
    return load();
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    problems.push(...error.problems);
    return undefined;
  }
}

/** The YAML files directly in a folder that pass the schema, by name, and the problems of those that do not. */
export function loadFolder<Schema extends z.ZodType>(
  homeDirectory: string,
  folder: string,
  schema: Schema,
  options?: ParseOptions,
): { files: LoadedFile<z.output<Schema>>[]; problems: string[] } {
  const path = join(homeDirectory, folder);
  // Editors and macOS leave hidden files with the same ending.
  const names = existsSync(path) ? readdirSync(path).filter((name) => /^[^.].*\.ya?ml$/i.test(name)) : [];
  const problems: string[] = [];
  const files = names
    .sort()
    .flatMap(
      (name) => collect(problems, () => loadFile(homeDirectory, `${folder}/${name}`, schema, options)) ?? [],
    );
  return { files, problems };
}
