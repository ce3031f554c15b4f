import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { withDaemon } from "../../src/cli/local-client.js";
import { type Daemon, startDaemon } from "../../src/daemon.js";
import { SimulatedClock } from "../../src/model/simulated-clock.js";
import { sourceOf } from "../../src/model/source.js";
import { loadHome } from "../../src/wiring/home-files.js";
import { silentLog } from "../../src/wiring/log.js";
import { receiver } from "../notify/receiver.js";
import { GATEWAY, OWNER, scratchFolder, verdict, writeInto } from "../support/house.js";

const [CONFIG, POLICY, RULES] = ["config/hearthgate.yaml", "policies/home.yaml", "rules/evening.yaml"];
const HALF_WRITTEN = '- id: evening\n  when: { at: "18:00"\n';
const live = { tier: 1, undo: "restore", dry_run: false, hold: "0s", params: { value: { type: "boolean" } } };
const policy = {
  actions: { "variable.set": live, "mail.send": { tier: 1, undo: "not_needed", dry_run: false } },
};
const boost = { action: "variable.set", device: "boost", params: { value: true } };
const rule = (id: string) => [{ id, when: { at: "18:00" }, then: [{ notify: id }] }];

/** A whole daemon over a variable, which stands for a heater. */
async function newHome() {
  const hook = await receiver();
  const directory = scratchFolder();
  vi.stubEnv("HOOK_TOKEN", "from-the-environment");
  const write = (name: string, content: unknown) => writeInto(directory, name, content);
  write(CONFIG, {
    timezone: "UTC",
    http: { port: 0 },
    variables: { boost: { initial: false } },
    notify: [{ webhook: hook.url, token: `\${HOOK_TOKEN}`, events: ["reload_failed"] }],
  });
  write(POLICY, policy);
  write(RULES, rule("evening"));
  write("rules/frost.yaml", rule("frost"));
  let nowMs = Date.parse("2031-01-14T08:00:00Z");
  const home = {
    directory,
    hook,
    write,
    daemon: undefined as unknown as Daemon,
    remove: (name: string) => rmSync(join(directory, name), { recursive: true }),
    /** Each start is an hour after the last. */
    async start() {
      await home.daemon?.stop();
      nowMs += 3_600_000;
      home.daemon = await startDaemon({ directory, log: silentLog, clock: new SimulatedClock(nowMs) });
    },
    rules: () => home.daemon.services.rules.ruleBook.rules().map(({ id }) => id),
    status: async () =>
      (await withDaemon(directory, (shell) => shell.call("daemon.status", {}))).files?.join("\n"),
    async outsiders() {
      const { core } = home.daemon;
      const ofAgent = core.bind(sourceOf({ name: "agent", role: "agent" })).preview(boost);
      return [ofAgent, await core.permits.decide(GATEWAY, { action: "mail.send", params: {} })]
        .map(verdict)
        .join(" ");
    },
  };
  onTestFinished(async () => {
    await home.daemon?.stop();
    vi.unstubAllEnvs();
  });
  return home;
}

const [ACT, PROPOSE] = ["permitted/ok permitted/ok", "proposed/trust proposed/trust"];

test.each([
  [RULES, HALF_WRITTEN, ACT],
  [POLICY, "actions: {", PROPOSE],
  [POLICY, "", PROPOSE],
  [CONFIG, "timezone: [", ACT],
  [CONFIG, undefined, ACT],
])(
  "with %s as %j a start ends what is owed, runs the rules and tells a person",
  async (name, text, outsiders) => {
    const home = await newHome();
    await home.start();
    await home.daemon.core.bind(sourceOf(OWNER)).submit({ ...boost, for: "10m" });
    if (text === undefined) home.remove(name);
    else home.write(name, text);
    for (const notices of [1, 2]) {
      await home.start();
      await home.hook.gets(notices);
    }
    expect(home.daemon.core.view.leases()).toEqual([]);
    expect(home.daemon.core.home.device("boost")?.state.value).toBe(false);
    expect(home.rules()).toEqual(["evening", "frost"]);
    expect(await home.outsiders()).toBe(outsiders);
    expect(home.hook.messages()[0]).toContain(name);
    expect(await home.status()).toBe(home.hook.messages()[0]);
    expect(() => loadHome(home.directory)).toThrow(name);
  },
);

test("a first start refuses a broken file", async () => {
  const home = await newHome();
  home.write(RULES, HALF_WRITTEN);
  await expect(home.start()).rejects.toThrow(RULES);
});

test("outsiders only propose while the policy on disk is not in force, and a good reload ends that", async () => {
  const home = await newHome();
  await home.start();
  const after = async (name: string, content: unknown) => {
    home.write(name, content);
    await home.daemon.reload();
    return home.outsiders();
  };
  expect(await after(POLICY, "actions: {")).toBe(PROPOSE);
  expect(await after(POLICY, policy)).toBe(ACT);
  expect(await home.status()).toBe("");
  expect(await after(RULES, HALF_WRITTEN)).toBe(ACT);
  expect(await after(POLICY, { actions: {} })).toBe(PROPOSE);
});

test("a start falls back on what the last reload loaded", async () => {
  const home = await newHome();
  await home.start();
  home.write(RULES, rule("later"));
  await home.daemon.reload();
  home.write(RULES, HALF_WRITTEN);
  await home.start();
  expect(home.rules()).toEqual(["later", "frost"]);
});

test("a person hears once when a file's rules have all gone, but not when they have moved", async () => {
  const home = await newHome();
  await home.start();
  home.remove(RULES);
  home.write("rules/moved.yaml", rule("evening"));
  await home.daemon.reload();
  home.write("rules/frost.yaml", "");
  await home.start();
  home.remove("rules/moved.yaml");
  home.remove(POLICY);
  await home.daemon.reload();
  await home.start();
  await home.daemon.stop();
  expect(home.hook.messages()).toEqual([
    "rules/frost.yaml is empty or gone, and with it these rules: frost.",
    "rules/moved.yaml is empty or gone, and with it these rules: evening.",
    "policies/home.yaml is empty or gone, and with it these actions: variable.set, mail.send.",
  ]);
});

test("a home with no copy yet starts on the policy in its audit log and the rule files that load", async () => {
  const home = await newHome();
  await home.start();
  home.remove("data/last-good");
  home.write(RULES, HALF_WRITTEN);
  home.write(POLICY, "actions: {");
  await home.start();
  expect(home.rules()).toEqual(["frost"]);
  expect(home.daemon.core.view.listedActions()).toEqual(Object.keys(policy.actions));
  expect(await home.outsiders()).toBe(PROPOSE);
  expect(await home.status()).toContain("left out");
});

test("the copy of the config is its owner's alone, and holds no secret of the environment", async () => {
  const home = await newHome();
  await home.start();
  const copy = join(home.directory, "data/last-good", CONFIG);
  expect(statSync(copy).mode & 0o777).toBe(0o600);
  expect(readFileSync(copy, "utf8")).toContain(`\${HOOK_TOKEN}`);
});
