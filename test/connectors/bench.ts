import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pino } from "pino";
import { expect, onTestFinished } from "vitest";
import { parseYaml } from "../../src/config/yaml-file.js";
import type { Abilities, LeaseTimer, Report, SendOutcome } from "../../src/model/connector.js";
import type { State } from "../../src/model/kinds.js";
import { SimulatedClock } from "../../src/model/simulated-clock.js";
import { connectionProblems, wireConnectors } from "../../src/wiring/connectors.js";
import { settings } from "../../src/wiring/settings.js";
import { scratchFolder, writeInto } from "../support/house.js";

export const SAMPLES = process.env.HEARTHGATE_SAMPLES;

export function sample(name: string) {
  return JSON.parse(readFileSync(join(SAMPLES ?? "", "samples", name), "utf8"));
}

export function folderWith(files: Record<string, unknown>) {
  const directory = scratchFolder();
  for (const [name, content] of Object.entries(files)) writeInto(directory, name, content);
  return directory;
}

export function loadConfig(config: object | string) {
  const text = typeof config === "string" ? config : JSON.stringify({ timezone: "UTC", ...config }, null, 1);
  return parseYaml("config/hearthgate.yaml", text, settings);
}

/**
 * Simulated time beside real sockets. It moves a little for each turn of the event loop, so a busy machine
 * slows the peers and the clock alike, and causes no timeout.
 */
export function pacing(clock: SimulatedClock) {
  const tick = async (stepMs: number) => {
    await clock.advance(stepMs);
    await sleep(1);
  };
  return {
    async until(condition: () => unknown, stepMs = 50) {
      const giveUpAt = performance.now() + 20_000;
      while (!condition()) {
        if (performance.now() > giveUpAt) throw new Error(`Never came true: ${condition}`);
        await tick(stepMs);
      }
    },
    async pass(durationMs: number, stepMs = 250) {
      for (let passedMs = 0; passedMs < durationMs; passedMs += stepMs) await tick(stepMs);
    },
  };
}

export function recordingLog() {
  const logs: { level: number; msg: string }[] = [];
  return {
    logs,
    log: pino({ level: "debug" }, { write: (line) => logs.push(JSON.parse(line)) }),
    warnings: () => logs.filter(({ level }) => level >= 40).map(({ msg }) => msg),
  };
}

/** The real connectors for a config whose one device is named `subject`, and all that they say of it. */
export async function connect(config: object, { directory = scratchFolder() } = {}) {
  const loaded = loadConfig(config);
  expect(connectionProblems(loaded, directory)).toEqual([]);
  const clock = new SimulatedClock(Date.UTC(2026, 0, 1));
  const { logs, log, warnings } = recordingLog();
  const connector = await wireConnectors({ directory, settings: loaded.content, clock, log });
  const { until, pass } = pacing(clock);

  const bench = {
    clock,
    logs,
    warnings,
    until,
    pass,
    connector,
    reports: [] as Report[],
    state: {} as Record<string, unknown>,
    abilities: {} as Abilities,
    available: false,
    sustain: (timer?: LeaseTimer) => connector.sustain?.("subject", timer),
    /** As the door does it: only reports made after the send confirm. */
    async send(
      params: State,
      { timer, timeoutMs = 20_000 }: { timer?: LeaseTimer; timeoutMs?: number } = {},
    ) {
      const done = new AbortController();
      const from = bench.reports.length;
      const endsMs = clock.monotonic() + timeoutMs;
      let outcome: SendOutcome | undefined;
      const sending = connector.send("subject", { params, timer }, done.signal).then((given) => {
        outcome = given;
        return given;
      });
      const witnesses = () =>
        Object.entries(params).map(([name, value]) =>
          bench.reports.slice(from).find(({ state, retained }) => !retained && state[name] === value),
        );
      const failed = () => outcome?.status === "refused" || outcome?.status === "not_sent";
      await until(
        () => witnesses().every(Boolean) || failed() || clock.monotonic() > endsMs,
        timeoutMs / 100,
      );
      done.abort();
      const confirmer = witnesses().some((report) => report?.bridgeOnly) ? "bridge" : "device";
      return { ...(await sending), confirmedBy: witnesses().every(Boolean) ? confirmer : undefined };
    },
  };
  onTestFinished(() => connector.stop());
  await connector.start({
    report(id, report) {
      if (id !== "subject") return;
      bench.reports.push(report);
      Object.assign(bench.state, report.state);
      bench.available ||= Object.keys(report.state).length > 0;
    },
    reachable() {},
    lost(id) {
      if (id === "subject") bench.available = false;
    },
    describe(id, abilities) {
      if (id === "subject") bench.abilities = abilities;
    },
  });
  return bench;
}

export async function connected(config: object, options?: { directory?: string }) {
  const bench = await connect(config, options);
  await bench.until(() => bench.available);
  return bench;
}

export function lease(values: State, returnsTo: State, remainingMs: number): LeaseTimer {
  return { values, returnsTo, remainingMs };
}
