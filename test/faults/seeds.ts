import { expect } from "vitest";
import type { Report } from "../../src/model/connector.js";
import type { Flaw } from "./ordeal.js";

const FIRST_SEED = Number(process.env.SEED ?? 1);
export const SEEDS = Number(process.env.SEEDS ?? (process.env.SEED ? 1 : 3));

/** No seed may break a promise, and each thing that is counted must have happened. */
export async function forEachSeed(
  run: (seed: number) => Promise<{ broken: string[]; counts: Record<string, number> }>,
) {
  const totals: Record<string, number> = {};
  for (let seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
    const { broken, counts } = await run(seed);
    expect.soft(broken, `SEED=${seed} replays this`).toEqual([]);
    for (const [name, count] of Object.entries(counts)) totals[name] = (totals[name] ?? 0) + count;
  }
  if (process.env.SEEDS) console.log(totals);
  expect(Math.min(...Object.values(totals))).toBeGreaterThan(0);
}

const misreads =
  (change: (report: Report) => Report): Flaw =>
  (connector) => ({
    ...connector,
    start: (listener) =>
      connector.start({
        report: (device, report) => listener.report(device, change(report)),
        reachable: (device) => listener.reachable(device),
        lost: (device) => listener.lost(device),
        describe: (device, abilities) => listener.describe(device, abilities),
      }),
  });
const neverSwitchesOff: Flaw = (connector) => ({
  ...connector,
  send: async (device, command, ...rest) =>
    command.params.on === false || command.params.mode === "auto"
      ? { status: "sent" }
      : connector.send(device, command, ...rest),
});
const readsTooWarm = misreads((report) =>
  "temperature" in report.state ? { ...report, state: { ...report.state, temperature: 19 } } : report,
);
const blamesAHand = misreads((report) => ({ ...report, origin: "person" }));

export const FLAWS = { neverSwitchesOff, readsTooWarm, blamesAHand };
