import { recur } from "../agent/alone/recurring.js";
import { slotsOf } from "../agent/alone/settings.js";
import { reportOn } from "../agent/alone/weekly-report.js";
import { HOUSEHOLD } from "../model/access.js";
import { implement } from "../model/api.js";
import type { Cancel } from "../model/clock.js";
import { DAY_MS } from "../model/duration.js";
import { CallError } from "../model/errors.js";
import { letOthersRun } from "../model/pace.js";
import { reportLines } from "../model/words/weekly-report.js";
import type { PlannerService } from "./planner.js";
import type { Core, Service } from "./service.js";

const SENT_AT = "mon 08:00";

export interface ReportService extends Service {
  /** Resolves when no report is being made for a notice. */
  idle(): Promise<void>;
}

export function wireWeeklyReport(core: Core, { savings }: Pick<PlannerService, "savings">): ReportService {
  const { clock, log, events, view, home, history, notify, words } = core;
  const { agent: settings, timezone: timeZone } = core.settings;
  const parts = {
    clock,
    events,
    view,
    home,
    history,
    timeZone,
    savings,
    doneUntil: core.keyValues("agent_times"),
  };
  let cancel: Cancel | undefined;
  /** Reports that are asked for are made one at a time, since each holds a page of requests in memory. */
  let reporting: Promise<unknown> = Promise.resolve();
  let sending = Promise.resolve();

  async function send(): Promise<void> {
    const report = await reportOn(1, parts);
    // A home that has no agent has not asked to hear of one.
    if (!settings.model && report.done.total + report.asked.total === 0) return;
    const lines = reportLines(report, words).map(([term, value]) => `${term}: ${value}`);
    notify({ event: "weekly_report", title: "Last week at home", message: lines.join("\n") });
  }
  const run = (): void => {
    sending = send().catch((error: unknown) => log.error({ err: error }, "The weekly report failed."));
  };
  return {
    commands: [
      implement("report.weekly", {
        summary: "What agents did and asked in one week, what it cost, and how the rooms fared",
        route: { method: "GET", path: "/v1/weekly-report" },
        roles: HOUSEHOLD,
        run({ weeks_ago }, _caller, gone) {
          const report = reporting.then(() => {
            if (gone.aborted) throw new CallError("unavailable", "The caller has hung up.");
            return letOthersRun().then(() => reportOn(weeks_ago, parts));
          });
          reporting = report.catch(() => {});
          return report;
        },
      }),
    ],
    start() {
      const job = { name: "weekly_report", slots: slotsOf([SENT_AT], timeZone), graceMs: 3 * DAY_MS, run };
      if (settings.weekly_report) cancel = recur(job, parts);
    },
    idle: () => sending,
    async stop() {
      cancel?.();
      await sending;
    },
  };
}
