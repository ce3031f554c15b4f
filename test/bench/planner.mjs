// How long a plan takes, and with HEARTHGATE_SAMPLES set, the backtests of the measured homes.
// Run `npm run build` first.
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { series } from "../../dist/src/planner/numbers.js";
import { makePlan } from "../../dist/src/planner/optimiser/plan.js";
import { solveInWorker } from "../../dist/src/planner/solver.js";

const wave = (slot, period) => Math.sin((2 * Math.PI * slot) / period);
const input = {
  past: {
    slotHours: 0.25,
    loadKw: series(28 * 96, (slot) => 1 + 0.5 * wave(slot, 96) + 0.4 * wave(slot, 37)),
    pvKw: series(28 * 96, (slot) => Math.max(0, wave(slot - 24, 96)) * (3 + 2 * wave(slot, 411))),
  },
  pastPrices: [],
  prices: series(140, (slot) => ({ import: 0.3 + 0.15 * wave(slot, 48), export: 0.08 })),
  battery: {
    capacityKwh: 10,
    floorKwh: 1,
    maxChargeKw: 5,
    maxDischargeKw: 5,
    efficiency: 0.95,
    wearPerKwh: 0.02,
  },
  storedKwh: 5,
  previous: { mode: "auto", powerKw: 0 },
};

async function medianMs(runs, job) {
  const times = [];
  for (let run = 0; run < runs; run++) {
    const startMs = performance.now();
    await job();
    times.push(performance.now() - startMs);
  }
  return times.sort((one, other) => one - other)[runs >> 1].toFixed(1);
}

console.log(`${cpus()[0].model}, Node ${process.version}`);
console.log(`One plan of 192 slots from 28 days: ${await medianMs(41, () => makePlan(input))} ms`);
const { signal } = new AbortController();
console.log(`The same in a fresh worker thread: ${await medianMs(9, () => solveInWorker(input, signal))} ms`);

if (process.env.HEARTHGATE_SAMPLES) {
  const folder = join(process.env.HEARTHGATE_SAMPLES, "energy");
  const main = fileURLToPath(new URL("../../dist/src/cli/main.js", import.meta.url));
  const startMs = performance.now();
  let [won, possible] = [0, 0];
  for (const name of readdirSync(folder).filter((file) => file.endsWith(".csv"))) {
    const command = [main, "plan", "backtest", join(folder, name), "--json"];
    const { commands: _commands, ...result } = JSON.parse(
      execFileSync(process.execPath, command, { stdio: "pipe" }),
    );
    won += result.self_consumption - result.bill;
    possible += result.self_consumption - result.optimum;
    console.log(
      name,
      Object.entries(result)
        .map(([key, value]) => `${key} ${value.toFixed(2)}`)
        .join(", "),
    );
  }
  const seconds = ((performance.now() - startMs) / 1000).toFixed(1);
  console.log(`Pooled share ${((100 * won) / possible).toFixed(1)} %, in ${seconds} s together`);
} else {
  console.log("HEARTHGATE_SAMPLES is unset, so the backtests were skipped.");
}
