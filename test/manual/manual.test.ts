import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { startDaemon } from "../../src/daemon.js";
import { loadHome } from "../../src/wiring/home-files.js";
import { silentLog } from "../../src/wiring/log.js";
import { filesOf } from "../rules/support.js";
import { scratchFolder, setpoint, testHouse, verdict, writeInto } from "../support/house.js";
import { examplesIn } from "../support/manual.js";
import { hearthgate } from "../support/process.js";
import { reference } from "./reference.js";

const PAGES = [
  "README.md",
  "CHANGELOG.md",
  ...readdirSync("docs").flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];

function homeOf(config: object, files: Record<string, unknown> = {}) {
  const directory = scratchFolder();
  const whole = { timezone: "UTC", http: { port: 0 }, ...config };
  for (const [name, content] of Object.entries({ "config/hearthgate.yaml": whole, ...files }))
    writeInto(directory, name, content);
  return directory;
}

function withSecrets(text: string) {
  for (const [, name = ""] of text.matchAll(/\$\{(\w+)\}/g)) vi.stubEnv(name, "from-the-environment");
  onTestFinished(() => void vi.unstubAllEnvs());
}

test("the reference is up to date. `npm run reference` makes it so", async () => {
  const daemon = await startDaemon({ directory: homeOf({}), log: silentLog });
  onTestFinished(daemon.stop);
  await expect(reference(daemon.services.server.table)).toMatchFileSnapshot("../../docs/reference.md");
});

test.each(PAGES)("every link in %s leads somewhere", (page) => {
  const anchorsOf = (path: string) =>
    [...readFileSync(path, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title = ""]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const links = [...readFileSync(page, "utf8").matchAll(/(?:\]\(|src=")(?!https?:)([^)"#]*)#?([^)"]*)/g)];
  const broken = links.filter(([, file, anchor]) => {
    const path = file ? join(dirname(page), file) : page;
    return !existsSync(path) || (anchor && !anchorsOf(path).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test.each([
  "devices.md",
  "batteries.md",
  "mappings.md",
  "home-assistant.md",
  "agent.md",
  "models.md",
  "policies.md",
])("each example in %s loads", (page) => {
  const blocks = examplesIn(page, "yaml");
  withSecrets(blocks.join());
  expect(blocks.length).toBeGreaterThan(1);
  const demo = parse(filesOf("config")["hearthgate.yaml"] as string, { merge: true });
  const links = {
    mqtt: { url: "mqtt://127.0.0.1" },
    home_assistant: { url: "http://127.0.0.1", token: "token" },
  };
  for (const block of blocks) {
    // One that is no part of the config names its file.
    const file = /^# (\S+\.yaml)\n/.exec(block)?.[1];
    const directory = file ? homeOf(demo, { [file]: block }) : homeOf({ ...links, ...parse(block) });
    expect(() => loadHome(directory), block).not.toThrow();
  }
});

test("the README's policy gives the README's verdicts", async () => {
  const house = await testHouse({ files: { "policies/home.yaml": examplesIn("../README.md", "yaml")[0] } });
  const shown = [...readFileSync("README.md", "utf8").matchAll(/^\|.*\| `(\w+)` \(`(\w+)`\)/gm)];
  const verdicts = [await house.agent().submit(setpoint(21)), await house.agent().submit(setpoint(30))];
  house.device("living_room").report({ setpoint: 19 });
  verdicts.push(await house.agent().submit(setpoint(21)));
  expect(verdicts.map(verdict)).toEqual(shown.map(([, outcome, reason]) => `${outcome}/${reason}`));
});

test("check names the devices on which a lease would outlive a dead daemon", async () => {
  const devices = {
    guarded: { kind: "plug", connector: "shelly", host: "127.0.0.1" },
    bare: {
      kind: "plug",
      connector: "http",
      state_url: "http://127.0.0.1/",
      command_url: "http://127.0.0.1/",
    },
    meter: { kind: "sensor", connector: "http", state_url: "http://127.0.0.1/" },
  };
  expect((await hearthgate(["check", "--home", homeOf({ devices })])).stdout).toContain(
    "while Hearthgate runs: bare.",
  );
});
