import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { ConfigError } from "../../src/model/problem.js";
import { loadHome } from "../../src/wiring/home-files.js";
import { filesOf } from "../rules/support.js";
import { scratchFolder, writeInto } from "../support/house.js";

const CONFIG = "config/hearthgate.yaml";
const GOOD = `timezone: Europe/Berlin
mqtt: { url: "mqtt://127.0.0.1:1883" }
devices:
  heater:
    kind: plug
    connector: mqtt
    state_topic: home/heater
    command_topic: home/heater/set
`;

function homeWith(files: Record<string, unknown>, directory = scratchFolder()) {
  for (const [name, content] of Object.entries(files)) writeInto(directory, name, content);
  return directory;
}

/** Anything but a `ConfigError` would reach a person as a stack trace, and fails the test. */
function problemsIn(directory: string) {
  try {
    loadHome(directory);
    return [];
  } catch (error) {
    if (error instanceof ConfigError) return error.problems;
    throw error;
  }
}

test("all mistakes of all files come in one run, each with its place and its fix", () => {
  const directory = homeWith({
    [CONFIG]: `${GOOD.replace("command_topic", "comand_topic")}    timeout: 10\n`,
    "policies/a.yaml": "actions:\n  plug.set:\n    tier: one\n",
    "rules/a.yaml": "- id: a\n  wehn: { at: '06:30' }\n",
  });
  expect(problemsIn(directory)).toEqual([
    'config/hearthgate.yaml:8:5: devices.heater has an unknown key "comand_topic". Did you mean "command_topic"?',
    "config/hearthgate.yaml:9:14: devices.heater.timeout is 10, which has no unit. Write a duration in ms, s, m, h or d, such as 10s.",
    expect.stringMatching(/^policies\/a.yaml:3:11: .*tier/),
    expect.stringMatching(/^rules\/a.yaml:2:3: .*Did you mean "when"/),
  ]);
});

test.each([
  ["a BOM and CRLF", `\ufeff${GOOD.replaceAll("\n", "\r\n")}`],
  ["document markers and empty lines", `\n\n---\n${GOOD.replaceAll("\n", "\n\n")}...\n`],
  ["spaces at the ends of lines", GOOD.replaceAll("\n", "  \n")],
  ["no last newline", GOOD.trimEnd()],
  ["a comment, and lines that end in CR", `# Home\n${GOOD}`.replaceAll("\n", "\r")],
  [
    "capitals in keys and choices",
    GOOD.replace(/devices|kind|plug|command_topic/g, (word) => word.toUpperCase()),
  ],
])("a file with %s loads as a clean one does", (_name, text) => {
  const [clean, saved] = [GOOD, text].map((one) => loadHome(homeWith({ [CONFIG]: one })).config.content);
  expect(saved).toEqual(clean);
});

test.each([
  ["tabs", GOOD.replace("  heater", "\theater"), /:4:1: .*[Tt]abs/],
  ["a key written twice", `${GOOD}timezone: UTC\n`, /:9:1: .*unique/],
  ["a key in two spellings", `${GOOD}Timezone: UTC\n`, /:9:1: .*unknown key "Timezone"/],
  ["two documents", `${GOOD}---\n${GOOD}`, /several documents/],
  ["a zone that does not exist", GOOD.replace("Berlin", "Berlim"), /:1:11: timezone/],
  ["over 1 MiB", GOOD.padEnd(2 ** 20 + 1, "#"), /larger than 1 MiB/],
  ["40 levels", `${GOOD}a: ${"[".repeat(40)}${"]".repeat(40)}`, /deeper than 32/],
  ["10,000 levels", `a: ${"[".repeat(10_000)}${"]".repeat(10_000)}`, /^config\/hearthgate.yaml:1:/],
  [
    "aliases that multiply",
    [..."abcdefgh"]
      .map((name, n, all) => `${name}: &${name} [${Array(9).fill(n ? `*${all[n - 1]}` : 1)}]`)
      .join("\n"),
    /alias/,
  ],
])("a file with %s is refused by its cause", (_name, text, cause) => {
  expect(problemsIn(homeWith({ [CONFIG]: text }))[0]).toMatch(cause);
});

test.each([
  ["no-break space", GOOD.replace("kind: ", "kind:\u00a0")],
  ["no-break space", GOOD.replace("  heater", "\u00a0\u00a0heater")],
])("a pasted %s is named", (cause, text) => {
  expect(problemsIn(homeWith({ [CONFIG]: text })).join()).toContain(cause);
});

test.each([
  ["around the file", `\`\`\`yaml\n${GOOD}\`\`\`\n`, [1, 10]],
  ["of tildes", `~~~\n${GOOD}~~~\n`, [1, 10]],
  ["that is indented", GOOD.replace("  heater", "  ```\n  heater"), [4]],
  ["after one in a block of text", `${GOOD}a: |\n  \`\`\`\n\`\`\`\n`, [11]],
])("a Markdown fence %s is named at its line, and nothing else is", (_where, text, lines) => {
  expect(problemsIn(homeWith({ [CONFIG]: text }))).toEqual(
    lines.map((line) => `${CONFIG}:${line}:1: This line is a Markdown fence. Remove it.`),
  );
});

test("a tab is named at whichever line it indents", () => {
  const lines = GOOD.trimEnd().split("\n");
  for (const [index, line] of lines.entries()) {
    const text = lines.with(index, line.replace(/^ */, "\t")).join("\n");
    expect(problemsIn(homeWith({ [CONFIG]: text }))).toEqual([
      expect.stringMatching(`:${index + 1}:.*no tabs`),
    ]);
  }
});

test("one tab is one problem, however much of the file it spoils", () => {
  const rules = "- id: a\n\tdescription: Warm\n  while: 'true'\n  then:\n    - { notify: Hello }\n";
  expect(problemsIn(homeWith({ [CONFIG]: GOOD, "rules/a.yaml": rules }))).toEqual([
    expect.stringMatching(/^rules\/a.yaml:2:.*no tabs/),
  ]);
});

test("a file in another encoding, and a folder that is no home, are named as such", () => {
  const directory = homeWith({ [CONFIG]: "" });
  writeFileSync(join(directory, CONFIG), `\ufeff${GOOD}`, "utf16le");
  expect(problemsIn(directory)).toEqual([expect.stringContaining("Save it as UTF-8")]);
  expect(() => loadHome(scratchFolder())).toThrow("hearthgate init");
});

describe("the environment", () => {
  const login = GOOD.replace('1883" }', '1883", username: door, password: "$\u007bBROKER_PASSWORD}" }');

  test("fills a value as text, whatever it holds", () => {
    vi.stubEnv("BROKER_PASSWORD", '1, url: "x" $& #');
    onTestFinished(() => void vi.unstubAllEnvs());
    expect(loadHome(homeWith({ [CONFIG]: login })).config.content.mqtt).toMatchObject({
      password: '1, url: "x" $& #',
    });
  });

  test("is named where it lacks a variable", () => {
    expect(problemsIn(homeWith({ [CONFIG]: login }))).toEqual([
      expect.stringMatching(/:2:\d+: .*BROKER_PASSWORD is not set/),
    ]);
  });
});

test.each(["password: 12345678", "password: [12345678]", 'password: "12345678', "password: a: 12345678"])(
  "the mistake in %s is told without the secret",
  (line) => {
    const problems = problemsIn(
      homeWith({ [CONFIG]: `timezone: UTC\nmqtt:\n  url: mqtt://localhost\n  ${line}\n` }),
    );
    expect(problems.length).toBeGreaterThan(0);
    expect(problems.join()).not.toContain("12345678");
  },
);

describe("the demo home, spoiled at random, loads or is refused with a place", () => {
  const FILES = Object.fromEntries(
    ["config", "policies", "rules"].flatMap((folder) =>
      Object.entries(filesOf(folder)).map(([name, text]) => [`${folder}/${name}`, text]),
    ),
  );
  const names = fc.constantFrom(...Object.keys(FILES));
  const options = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 80) };

  function expectPlaces(directory: string, name: string, content: unknown) {
    const problems = problemsIn(homeWith({ ...FILES, [name]: content }, directory));
    expect(problems.filter((problem) => !/^[\w/.-]+\.yaml:\d+:\d+: \S/.test(problem))).toEqual([]);
  }

  function slotsOf(value: unknown): [Record<string, unknown>, string][] {
    if (typeof value !== "object" || value === null) return [];
    return Object.entries(value).flatMap(([key, item]) => [[value as never, key], ...slotsOf(item)]);
  }

  test("by a slip of the keyboard", () => {
    const directory = scratchFolder();
    const slip = fc.string({ unit: fc.constantFrom(...":-[]{}\"'#*&!|>?, \n\t0a"), maxLength: 3 });
    fc.assert(
      fc.property(names, fc.nat(), fc.nat(5), slip, (name, place, cut, typed) => {
        const text = FILES[name] as string;
        const at = place % text.length;
        expectPlaces(directory, name, text.slice(0, at) + typed + text.slice(at + cut));
      }),
      options,
    );
  });

  test("by any value in any place", () => {
    const directory = scratchFolder();
    const odd = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constantFrom("__proto__", "constructor", "", "0s", -1, 1e308),
    );
    fc.assert(
      fc.property(names, fc.nat(), odd, (name, place, value) => {
        const content = parse(FILES[name] as string);
        const slots = slotsOf(content);
        const [parent, key] = slots[place % slots.length] as (typeof slots)[0];
        parent[key] = value;
        expectPlaces(directory, name, content);
      }),
      options,
    );
  });
});
