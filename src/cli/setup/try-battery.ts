import { CallError } from "../../model/errors.js";
import { didYouMean } from "../../model/suggest.js";
import { TRIAL_LEASE, type TrialResult } from "../../model/trial.js";
import { printable } from "../../model/words/printable.js";
import { withDaemon } from "../local-client.js";
import { answerTo, hasTerminal } from "./terminal.js";

async function isAgreed(message: string): Promise<boolean> {
  if (!hasTerminal())
    throw new CallError("invalid", `${message} There is no terminal to ask on, so add --yes.`);
  const { confirm } = await import("@clack/prompts");
  return answerTo(confirm({ message: `${message} Go on?`, initialValue: false }));
}

/** Has the daemon take a battery through its modes. It gives whether the battery passed. */
export async function tryBattery(home: string, id: string, yes: boolean): Promise<boolean> {
  const { devices } = await withDaemon(home, (daemon) => daemon.call("device.list", {}));
  const batteries = devices.filter(({ kind }) => kind === "battery").map((device) => device.id);
  if (!batteries.includes(id))
    throw new CallError(
      "not_found",
      `There is no battery ${JSON.stringify(id)}.${didYouMean(id, batteries)}`,
    );
  const warning = `This forces ${id} into each of its modes, for at most ${TRIAL_LEASE} each. It may buy or sell a little power.`;
  if (!yes && !(await isAgreed(warning))) {
    console.log("Nothing was sent.");
    return false;
  }

  console.log(`Trying ${id}. This takes a few minutes, and Ctrl-C sends it back to auto.`);
  const { passed, steps } = await withDaemon(home, (daemon) =>
    daemon.call<TrialResult>("device.try", { device: id }),
  );
  for (const { mode, finding, detail } of steps)
    console.log(`${finding.padEnd(11)}${mode}: ${printable(detail)}`);
  console.log(
    passed
      ? `${id} has passed. The planner, rules and agents may force it, within their policy.`
      : `${id} has not passed. See "If it does not pass" in docs/batteries.md.`,
  );
  return passed;
}
