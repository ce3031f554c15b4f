// What the app, `why` and `status` ask, of a home with a long record and of one with a short one.
import { Agent } from "node:http";
import { setTimeout } from "node:timers/promises";
import { median, processorMs } from "../support.mjs";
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
      "setup",
      "tokens",
      "push",
      "rooms",
      "weekly-report",
      "weekly-report?weeks_ago=1",
    ],
    ...["approvals", "rehearsals", "standings", "offers", "allowances", "rules", "one-offs"],
    ...["agent", "agent/conversations", "agent/notes", "devices/sensor3/history?step_s=60"],
    ...["rules/on3", "devices/plug3", "devices/sensor3", "devices/lounge"].map((one) => `${one}/why`),
    ...activity.map((filter) => `activity?limit=20&outside=true&${filter}`),
    ...audit.map((filter) => `audit?limit=20&${filter}`),
  ]
    .map((path) => `/v1/${path}`)
    .concat("/metrics");
}

/** The two daemons run at once, and take turns. */
export function measureCalls(old, young) {
  const agent = new Agent({ keepAlive: true });
  const costOf = async ({ url, tokens, pid }, path) => {
    const [startedMs, usedMs] = [performance.now(), processorMs(pid)];
    const { status, text } = await call(url + path, tokens.owner, { agent });
    if (status !== 200) throw new Error(`${path} answered ${status}: ${text}`);
    const wallMs = performance.now() - startedMs;
    await setTimeout(3);
    return { wallMs, usedMs: processorMs(pid) - usedMs };
  };
  const measure = async (daemons) => {
    const results = [];
    for (const path of pathsAt(old.endMs)) {
      const costs = [[], []];
      for (let time = 0; time < WARM_UP + TIMES; time++)
        for (const [side, daemon] of daemons.entries()) costs[side].push(await costOf(daemon, path));
      const medians = (key) => costs.map((all) => median(all.slice(WARM_UP).map((one) => one[key])));
      const [[oldMs, youngMs], [oldUsedMs, youngUsedMs]] = [medians("wallMs"), medians("usedMs")];
      results.push({
        name: path,
        oldMs,
        youngMs,
        ratio: oldMs / youngMs,
        usedRatio: oldUsedMs / youngUsedMs,
      });
    }
    agent.destroy();
    return results;
  };
  return old.running((one) => young.running((other) => measure([one, other])));
}
