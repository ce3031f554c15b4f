import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/client/validators/ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { init } from "../../src/cli/setup/init.js";
import { type FileKind, schemaText } from "../../src/cli/setup/schemas.js";
import { scratchFolder } from "../support/house.js";
import { printed } from "./terminal.js";

const validatorOf = (text: string) => new AjvJsonSchemaValidator().getValidator(JSON.parse(text));
const FOLDERS = { config: "config", policy: "policies", rules: "rules" };

test.each<[FileKind, string]>([
  ["config", "{ timezone: UTC, devices: { a: { kind: plug, connector: mqtt, comand_topic: a } } }"],
  ["policy", "actions: { plug.set: { tier: 4 } }"],
  ["rules", "[{ id: a, while: home.window.open, after: 10 }]"],
])("the %s schema takes the demo's and the manual's files, and refuses %s", (kind, mistake) => {
  const validate = validatorOf(schemaText(kind));
  const files = [FOLDERS[kind], join("docs/examples/rules", FOLDERS[kind])].flatMap((folder) =>
    readdirSync(folder).map((name) => join(folder, name)),
  );
  for (const file of files) {
    expect(validate(parse(readFileSync(file, "utf8"), { merge: true })).errorMessage, file).toBeUndefined();
  }
  expect(validate(parse(mistake)).valid).toBe(false);
});

test("each file of a new home names a schema that is there, and passes it", async () => {
  const home = scratchFolder();
  printed();
  await init(home, { mqtt: "embedded" });
  const files = readdirSync(home, { recursive: true, encoding: "utf8" }).filter((name) =>
    name.endsWith(".yaml"),
  );
  expect(files).toHaveLength(5);
  for (const name of files) {
    const text = readFileSync(join(home, name), "utf8");
    const schema = /^# yaml-language-server: \$schema=(\S+)/.exec(text)?.[1] ?? "";
    const validate = validatorOf(readFileSync(join(home, dirname(name), schema), "utf8"));
    expect(validate(parse(text) ?? []).errorMessage, name).toBeUndefined();
  }
});
