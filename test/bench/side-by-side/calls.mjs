// What the app, `why` and `status` ask, of a home with a long record and of one with a short one.
import { Agent } from "node:http";
import { setTimeout } from "node:timers/promises";
import { median } from "../support.mjs";
import { call } from "./served-home.mjs";

const WARM_UP = 10;
const TIMES = 21;
const HOUR_MS = 3_600_000;

function pathsAt(endMs) {
  const ago = (hours) => new Date(endMs - hours * HOUR_MS).toISOString();
  const activity = [
    "no_routine=true",
    "device=plug3",
    "source_kind=person",
    "source_kind=gateway",
    "outcome=failed",
    "action=room.set",
    // Each of these is common, and they never meet.
    "source_kind=rule&outcome=denied",
    "device=plug3&action=room.set",
    `from=${ago(5)}&to=${ago(4)}`,
    "to=2020-01-01T00:00:00Z",
  ];
  const audit = [
    "",
    "kind=kill_switch",
    "source_name=founder",
    "device=plug3&source_name=on4",
    `to=${ago(6)}`,
  ];
  return [
    ...[
      "snapshot",
      "status",
      "rules",
      "rules/on3/why",
      "approvals",
      "rehearsals",
      "allowances",
      "weekly-report",
    ],
    ...["setup", "devices/plug3/why", "devices/sensor3/why", "devices/sensor3/history?step_s=60"],
    ...activity.map((filter) => `activity?limit=20&outside=true&${filter}`),
    ...audit.map((filter) => `audit?limit=20&${filter}`),
  ]
    .map((path) => `/v1/${path}`)
    .concat("/metrics");
}

/** The two daemons run at once, and take turns. */
export function measureCalls(old, young) {
  const agent = new Agent({ keepAlive: true });
  const timeOf = async ({ url, tokens }, path) => {
    await setTimeout(3);
    const startedMs = performance.now();
    const { status, text } = await call(url + path, tokens.owner, { agent });
    if (status !== 200) throw new Error(`${path} answered ${status}: ${text}`);
    return performance.now() - startedMs;
  };
  const measure = async (daemons) => {
    const results = [];
    for (const path of pathsAt(old.endMs)) {
      const times = [[], []];
      for (let time = 0; time < WARM_UP + TIMES; time++)
        for (const [side, daemon] of daemons.entries()) times[side].push(await timeOf(daemon, path));
      const [oldMs, youngMs] = times.map((all) => median(all.slice(WARM_UP)));
      results.push({ name: path, oldMs, youngMs, ratio: oldMs / youngMs });
    }
    agent.destroy();
    return results;
  };
  return old.running((one) => young.running((other) => measure([one, other])));
}
