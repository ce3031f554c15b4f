import type { AuditRow } from "../../model/audit.js";
import type { Clock } from "../../model/clock.js";
import type { Connector, DeviceCommand, DeviceListener, Report, SendOutcome } from "../../model/connector.js";
import { canonicalJson } from "../../model/json.js";
import type { State } from "../../model/kinds.js";
import { askOf, SAME_TIME_MS } from "./asks.js";

interface Answer {
  sentMs: number;
  /** Left out for a command that was never confirmed. */
  confirmedAfterMs?: number;
  failure?: SendOutcome;
}

/** Stands in for every device. It answers a command as the device did at the time, and any other at once. */
export class RecordedDevices implements Connector {
  private listener?: DeviceListener;
  private readonly answers = new Map<string, Answer[]>();

  constructor(
    private readonly clock: Clock,
    rows: readonly AuditRow[],
  ) {
    const byAction = new Map<string | undefined, Answer>();
    for (const row of rows) {
      const ask = row.kind === "intent" && askOf(row);
      if (ask) {
        const key = canonicalJson([row.device, ask.params]);
        const answer = { sentMs: ask.atMs };
        if (!this.answers.get(key)?.push(answer)) this.answers.set(key, [answer]);
        byAction.set(ask.id, answer);
      }
      const answer = row.kind === "result" && byAction.get(row.action_id);
      if (!answer) continue;
      const { outcome, reason } = row.data;
      if (outcome === "executed") answer.confirmedAfterMs = Date.parse(row.at) - answer.sentMs;
      else if (reason === "connector_error" || reason === "unavailable") {
        const status =
          outcome === "unconfirmed" ? "unknown" : reason === "unavailable" ? "not_sent" : "refused";
        answer.failure = { status, detail: "As recorded." };
      }
    }
  }

  async start(listener: DeviceListener): Promise<void> {
    this.listener = listener;
  }

  async stop(): Promise<void> {}

  report(device: string, report: Report): void {
    this.listener?.report(device, report);
  }

  reach(device: string): void {
    this.listener?.reachable(device);
  }

  lose(device: string): void {
    this.listener?.lost(device);
  }

  async send(device: string, { params }: DeviceCommand): Promise<SendOutcome> {
    const { confirmedAfterMs, failure } = this.answerTo(device, params) ?? { confirmedAfterMs: 0 };
    const confirm = (): void => this.report(device, { state: params });
    if (confirmedAfterMs === 0) confirm();
    else if (confirmedAfterMs !== undefined) this.clock.after(confirmedAfterMs, confirm);
    return failure ?? { status: "sent" };
  }

  private answerTo(device: string, params: State): Answer | undefined {
    const answers = this.answers.get(canonicalJson([device, params])) ?? [];
    while ((answers[0]?.sentMs ?? Infinity) < this.clock.now() - SAME_TIME_MS) answers.shift();
    return (answers[0]?.sentMs ?? Infinity) <= this.clock.now() + SAME_TIME_MS ? answers.shift() : undefined;
  }
}
