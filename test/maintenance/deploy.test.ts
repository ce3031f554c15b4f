import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { reason } from "../../src/model/action.js";
import { storageSections } from "../../src/store/settings.js";
import { lacks } from "../support/programs.mjs";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const deploy = (name: string) => join(ROOT, "docs/examples/deploy", name);
const manual = () => readFileSync(join(ROOT, "docs/operating.md"), "utf8");

test("systemd accepts the units, and rates the daemon's exposure at 2 of 10 or less", ({ skip }) => {
  const analyze = (...words: string[]) => spawnSync("systemd-analyze", words, { encoding: "utf8" });
  skip(lacks("systemd-analyze"));
  const units = ["hearthgate.service", "hearthgate-backup.service", "hearthgate-backup.timer"].map(deploy);
  const verdict = analyze("verify", "--recursive-errors=no", ...units);
  // An unknown key is only a warning, and leaves the exit code alone.
  expect(verdict).toMatchObject({ status: 0, stderr: expect.not.stringContaining("hearthgate") });
  expect(analyze("security", "--offline=true", "--threshold=20", deploy("hearthgate.service")).status).toBe(
    0,
  );
});

test("the container files name only files that exist", () => {
  const { hearthgate, mosquitto } = parse(readFileSync(deploy("compose.yaml"), "utf8")).services;
  const context = deploy(hearthgate.build.context);
  const copies =
    readFileSync(join(context, hearthgate.build.dockerfile), "utf8").match(/(?<=^COPY )(?!--from).*/gm) ?? [];
  const sources = copies.flatMap((line) => line.split(" ").slice(0, -1)).map((name) => join(context, name));
  expect(sources).toContain(join(ROOT, "src"));
  expect(
    [...sources, deploy(mosquitto.volumes[0].split(":")[0])].filter((path) => !existsSync(path)),
  ).toEqual([]);
});

test("the manual explains every reason, and its settings are the defaults", () => {
  expect(reason.options.filter((code) => code !== "ok" && !manual().includes(`| \`${code}\` |`))).toEqual([]);
  const { storage } = parse(/```yaml\n(storage:.*?)```/s.exec(manual())?.[1] ?? "");
  expect(storageSections.storage.parse(storage)).toEqual(storageSections.storage.parse(undefined));
});
