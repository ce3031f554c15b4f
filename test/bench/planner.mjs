// The battery's backtest on the measured homes that HEARTHGATE_SAMPLES names. Run `npm run build` first.
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

console.log(`${cpus()[0].model}, Node ${process.version}`);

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
