// Writes docs/reference.md from the commands, schemas and calls themselves.
import type { Command } from "commander";
import { program } from "../../src/cli/program.js";
import { type FileKind, schemaText } from "../../src/cli/setup/schemas.js";
import type { CallTable } from "../../src/server/transport.js";

interface Schema {
  type?: string | string[];
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  pattern?: string;
  required?: string[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
}

const code = (text: unknown) => `\`${text}\``;
const row = (cells: unknown[]) =>
  `| ${cells.map((cell) => String(cell ?? "").replaceAll("|", "\\|")).join(" | ")} |`;
const table = (head: string[], rows: unknown[][]) =>
  [head, head.map(() => "---"), ...rows].map(row).join("\n");
const sentence = (text: string) => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

function commandSections(command: Command, words: string): string[] {
  if (command.commands.length > 0)
    return command.commands.flatMap((inner) => commandSections(inner, `${words} ${inner.name()}`));
  const given = [
    ...command.registeredArguments.map((one) => [code(one.name()), one.description]),
    ...command.options.map((one) => [code(one.flags), command.createHelp().optionDescription(one)]),
  ];
  return [
    `### ${words}`,
    sentence(command.description()),
    ...(given.length > 0 ? [table(["Takes", "Meaning"], given)] : []),
  ];
}

const formsOf = (schema: Schema): Schema[] => (schema.anyOf ?? schema.oneOf)?.flatMap(formsOf) ?? [schema];

function describeValue(form: Schema): string[] {
  if (form.const !== undefined || form.enum) return (form.enum ?? [form.const]).map(code);
  if (form.pattern?.includes("ms|s|m")) return ["duration"];
  const words: Record<string, string> = {
    string: "text",
    integer: "whole number",
    array: "list",
    object: "mapping",
  };
  return [form.type ?? "any"].flat().map((type) => words[type] ?? type);
}

/** By path, every form that a key can take. */
function keysOf(schema: Schema, path: string, found = new Map<string, Schema[]>()) {
  for (const form of formsOf(schema)) {
    for (const [name, inner] of Object.entries(form.properties ?? {})) {
      const key = path ? `${path}.${name}` : name;
      found.set(key, [...(found.get(key) ?? []), inner]);
      keysOf(inner, key, found);
    }
    if (form.items) keysOf(form.items, path && `${path}[]`, found);
    if (typeof form.additionalProperties === "object") keysOf(form.additionalProperties, `${path}.*`, found);
  }
  return found;
}

function keyTable(keys: Map<string, Schema[]>, isShown: (key: string) => boolean = () => true) {
  const distinct = (items: string[], separator: string) =>
    [...new Set(items)].filter(Boolean).join(separator);
  const shownDefault = ({ default: value }: Schema) =>
    value === undefined || typeof value === "object" ? "" : code(value);
  const rows = [...keys]
    .filter(([key]) => isShown(key))
    .map(([key, forms]) => [
      code(key),
      distinct(forms.flatMap(formsOf).flatMap(describeValue), ", "),
      distinct(forms.map(shownDefault), ", "),
      distinct(
        forms.map(({ description = "" }) => description),
        ". ",
      ),
    ]);
  return table(["Key", "Value", "Default", "Meaning"], rows);
}

function deviceSections(config: Schema): string[] {
  const forms = formsOf(config.properties?.devices?.additionalProperties as Schema);
  const all = forms.map((form) => keysOf(form, ""));
  const isCommon = (key: string) => key !== "connector" && all.every((keys) => keys.has(key));
  // The mqtt connector takes every kind, and keeps the defaults of the common keys.
  const plain = all[forms.findIndex((form) => form.properties?.connector?.const === "mqtt")];
  return [
    "### Every device",
    keyTable(plain as Map<string, Schema[]>, isCommon),
    ...forms.flatMap((form, index) => [
      `### With \`connector: ${form.properties?.connector?.const}\``,
      keyTable(all[index] as Map<string, Schema[]>, (key) => {
        const [own, usual] = [all[index], plain].map((keys) => JSON.stringify(keys?.get(key)));
        return key !== "connector" && (!isCommon(key) || own !== usual);
      }),
    ]),
  ];
}

export function reference({ commands }: CallTable) {
  const schema = (kind: FileKind): Schema => JSON.parse(schemaText(kind));
  const calls = commands.map(({ name, route, roles, summary }) => [
    code(name),
    route && code(`${route.method} ${route.path}`),
    roles.join(", "),
    summary,
  ]);
  return `${[
    "# Reference",
    "Every [command](#commands), key of the [config](#config), [policies](#policies) and [rules](#rules), and [call](#calls). " +
      "The reasons are in [Operating](operating.md#help-by-reason). This page is generated: `npm run reference` writes it again.",
    "## Commands",
    "Each takes `--home DIR` and `--help`. Results go to stdout, and logs and errors to stderr. Exit code 0 is success.",
    ...commandSections(program, "hearthgate"),
    "## Config",
    "In these tables `*` stands for a name of your own, and `[]` for an item of a list. Durations are like `500ms`, `30s`, `15m`, `2h` or `14d`. " +
      "In `config/hearthgate.yaml`, `$\u007bNAME}` in a value is read from the environment. Any file is UTF-8, of at most 1 MiB and 32 levels, and an unknown key is an error. Capitals in a fixed key or choice are read as lower case.",
    keyTable(keysOf(schema("config"), ""), (key) => !key.startsWith("devices.")),
    ...deviceSections(schema("config")),
    "## Policies",
    "Under `sources` and `devices`, an action's keys repeat. The keys of `params` are in [Bounds for tools](gateways.md#bounds-for-tools).",
    keyTable(keysOf(schema("policy"), ""), (key) => !/\.(sources|devices|params)\./.test(key)),
    "## Rules",
    keyTable(keysOf(schema("rules"), ""), (key) => !key.startsWith("when[]")),
    "## Calls",
    "Each is a WebSocket method, and most are a route. `GET /openapi.json` has their schemas.",
    table(["Method", "Route", "For", "Does"], calls),
  ].join("\n\n")}\n`;
}
