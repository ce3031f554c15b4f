import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { policyFile } from "../../model/policy.js";
import { ruleFile } from "../../rules/load/schema.js";
import { settings } from "../../wiring/settings.js";

import { requireHome } from "../../wiring/stored-home.js";

const SCHEMAS = { config: settings, policy: policyFile, rules: ruleFile };
export type FileKind = keyof typeof SCHEMAS;

function pathOf(kind: FileKind): string {
  return `schemas/${kind}.json`;
}

/** What a file may hold as it is written, in the draft that editors know best. */
export function schemaText(kind: FileKind): string {
  const schema = z.toJSONSchema(SCHEMAS[kind], { io: "input", target: "draft-7", unrepresentable: "any" });
  return JSON.stringify({ title: `A Hearthgate ${kind} file`, ...schema }, null, 2);
}

/** The first line of a YAML file, by which editors find its schema. */
export function schemaLine(kind: FileKind): string {
  return `# yaml-language-server: $schema=../${pathOf(kind)}\n`;
}

export function schemaFiles(): Record<string, string> {
  return Object.fromEntries(
    (Object.keys(SCHEMAS) as FileKind[]).map((kind) => [pathOf(kind), `${schemaText(kind)}\n`]),
  );
}

export function writeSchemas(home: string): string[] {
  requireHome(home);
  mkdirSync(join(home, "schemas"), { recursive: true });
  const files = schemaFiles();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(home, name), text);
  return Object.keys(files);
}
