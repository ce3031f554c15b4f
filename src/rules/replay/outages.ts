import type { AuditRow } from "../../model/audit.js";

/** When the daemon was down: from its stop, or after a crash from its last sign of life, up to each start. */
export function outagesIn(
  rows: readonly AuditRow[],
  lastReportBefore: (atMs: number) => number,
): { fromMs: number; toMs: number }[] {
  const outages: { fromMs: number; toMs: number }[] = [];
  let stopped: AuditRow | undefined;
  let lastPolicy = 0;
  for (const [index, row] of rows.entries()) {
    if (row.kind === "policy") lastPolicy = index;
    if (row.kind !== "daemon") continue;
    if (row.data.event === "stopped") stopped = row;
    if (row.data.event !== "started") continue;
    // A start begins by loading the policy, so the row before that is the earlier run's last.
    const toMs = Date.parse((rows[lastPolicy] ?? row).at);
    const last = stopped ?? rows[lastPolicy - 1];
    const aliveMs = Math.max(last ? Date.parse(last.at) : 0, stopped ? 0 : lastReportBefore(toMs));
    outages.push({ fromMs: Math.min(aliveMs + 1, toMs), toMs });
    stopped = undefined;
  }
  return outages;
}
