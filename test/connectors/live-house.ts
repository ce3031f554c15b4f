import { onTestFinished } from "vitest";
import { startDaemon } from "../../src/daemon.js";
import type { ActionRequest, Result } from "../../src/model/action.js";
import type { Device } from "../../src/model/device.js";
import type { State } from "../../src/model/kinds.js";
import type { Notice } from "../../src/model/notice.js";
import { SimulatedClock } from "../../src/model/simulated-clock.js";
import { batteryPolicy, plugPolicy, thermostatPolicy } from "../support/house.js";
import { folderWith, pacing, recordingLog } from "./bench.js";

const open = { tier: 1, undo: "restore", dry_run: false, hold: "1h" };
const ACTIONS = {
  "thermostat.set": { ...thermostatPolicy, ...open },
  "plug.set": { ...plugPolicy, ...open },
  "battery.set": batteryPolicy,
  "cover.set": { ...open, params: { position: { min: 0, max: 100 } } },
  "light.set": { ...open, params: { on: { type: "boolean" }, brightness: { min: 0, max: 100 } } },
};

/**
 * The whole daemon over the real connectors, once its device named `subject` is available. It starts at noon.
 * `earlier` is the folder of a house that has stopped, to start that one again.
 */
export async function liveHouse(
  config: object,
  { actions = {}, rules = [] as object[], files = {}, earlier = "" } = {},
) {
  const directory =
    earlier ||
    folderWith({
      "config/hearthgate.yaml": { timezone: "UTC", http: { host: "127.0.0.1", port: 0 }, ...config },
      "policies/home.yaml": { actions: { ...ACTIONS, ...actions } },
      "rules/home.yaml": rules,
      ...files,
    });
  const clock = new SimulatedClock(Date.UTC(2031, 0, 14, 12));
  const { log, logs, warnings } = recordingLog();
  const { core, services, stop } = await startDaemon({ directory, clock, log });
  const notices: Notice[] = [];
  core.events.on("notice", (notice) => notices.push(notice));
  const { until, pass } = pacing(clock);
  // A stop waits on the simulated clock for a device that does not answer.
  const shutDown = async () => {
    let isStopped = false;
    const stopping = stop().finally(() => {
      isStopped = true;
    });
    await until(() => isStopped);
    await stopping;
  };
  onTestFinished(shutDown);
  const subject = () => core.home.device("subject") as Device;

  const outcomeOf = async (answer: Promise<Result>) => {
    let settled = false;
    const watched = answer.finally(() => {
      settled = true;
    });
    await until(() => settled, 200);
    return watched;
  };
  /** Asks as a rule, so that a hold can only come from the device. The clock stands still meanwhile. */
  const submit = (params: State, rest: Partial<ActionRequest> = {}) =>
    core
      .bind({ kind: "rule", name: "test" })
      .submit({ action: `${subject().kind}.set`, device: "subject", params, ...rest });

  await until(() => subject().available);
  await pass(1000, 100);
  return {
    directory,
    stop,
    shutDown,
    services,
    core,
    clock,
    logs,
    warnings,
    notices,
    until,
    pass,
    subject,
    submit,
    outcomeOf,
    set: (params: State, rest?: Partial<ActionRequest>) => outcomeOf(submit(params, rest)),
    undo: ({ id }: Result) => outcomeOf(core.controls.undo({ name: "owner", role: "owner" }, id)),
    holds: () => core.view.holds("subject"),
  };
}
