import type { RequestContext } from "../../model/action.js";
import type { AuditRow } from "../../model/audit.js";
import { DIAL_REASON } from "../../model/climate.js";
import { canonicalJson } from "../../model/json.js";
import { type Caller, sourceKey } from "../../model/source.js";
import type { Engine } from "../engine/engine.js";
import { type Ask, askOf } from "./asks.js";
import type { RecordedDevices } from "./recorded-devices.js";
import type { Sandbox } from "./sandbox.js";

/** Replays what people, agents, the planner and other systems did. Rules and rooms make their own requests again. */
export class AuditReplayer {
  private readonly asks = new Map<string, Ask>();

  constructor(
    private readonly sandbox: Sandbox,
    private readonly connector: RecordedDevices,
    private readonly engine: () => Engine | undefined,
  ) {}

  /** Replays one audit row. It may throw if the row no longer applies, such as the end of a hold that is not there. */
  async redo(row: AuditRow): Promise<unknown> {
    const { controls } = this.sandbox;
    const { kind, source, device = "", action_id: id = "", data } = row;
    const ask = askOf(row);
    if (ask) return this.ask(ask);
    if (kind === "outside_change") {
      const origin = data.by === "unknown" ? "device" : data.by;
      const report = {
        state: { [data.property]: data.to },
        origin,
        user: data.user,
        retained: data.by === "unknown",
      } as const;
      return this.connector.report(device, report);
    }
    if (kind === "allowance") return this.sandbox.redoAllowance(data);
    if (source?.kind !== "person") return undefined;
    const person: Caller = { name: source.name, role: "owner" };
    switch (kind) {
      case "kill_switch": {
        const ids =
          Array.isArray(data.rollback) && data.rollback.flatMap((one) => this.counterpart(one) ?? []);
        return data.engaged
          ? controls.engage(person, { rollback: ids || data.rollback === true })
          : controls.release(person);
      }
      case "agent_pause":
        return controls.pauseAgents(person, data.paused);
      case "approval":
        return data.status === "rejected" && !data.outcome && controls.reject(person, this.cardOf(id));
      case "hold":
        return Promise.all(data.ended.map((property) => controls.endHold(person, device, property)));
      case "lease":
        return Promise.all(data.ended.map((property) => controls.endLease(person, device, property)));
      case "trust":
        return "restored" in data && controls.restoreTrust(person, data.restored);
      case "rule_pause":
        return this.engine()?.[data.paused ? "pause" : "resume"](data.rule, person);
      default:
        return undefined;
    }
  }

  private async ask(ask: Ask): Promise<unknown> {
    const { controls, bind } = this.sandbox;
    const { id, source, request, purpose, approved_by, outcome } = ask;
    const parent = this.asks.get(ask.reversal_of ?? "");
    if (approved_by)
      return controls.approve({ name: approved_by, role: "owner" }, this.cardOf(id), {
        stepUp: async () => undefined,
      });
    if (this.asks.has(id)) return undefined;
    this.asks.set(id, ask);
    if (purpose === "lease_end") return this.endLease(ask, parent);
    if (purpose === "undo" && source.kind === "person") {
      const undone = this.counterpart(ask.reversal_of) ?? "";
      return controls.undo({ name: source.name, role: source.role ?? "owner" }, undone, {
        force: outcome === "permitted",
      });
    }
    if (purpose === "undo") return bind(source).undoGroup(parent?.group ?? "");
    const followsDial =
      this.sandbox.home.device(request.device ?? "")?.has_week && request.reason?.startsWith(DIAL_REASON);
    if (purpose || source.kind === "rule" || source.kind === "controller" || followsDial) return undefined;
    return bind(source).submit({ ...request, id }, this.contextOf(ask));
  }

  /** Replays a lease's end that would not come by itself: the planner's, or that of a lease from before the replay. */
  private endLease({ request: { device = "" }, params }: Ask, parent: Ask | undefined): void {
    if (parent?.source.kind === "planner") this.sandbox.bind(parent.source).endLeases(device);
    if (!parent && this.sandbox.view.leases(device).length === 0) {
      this.connector.report(device, { state: params, retained: true });
    }
  }

  /** Rebuilds a request's context, as far as its recorded verdict shows it. */
  private contextOf({
    source,
    request,
    group,
    standing,
    read = [],
    outcome,
    reason,
    atMs,
  }: Ask): RequestContext {
    const origins = read.length === 0 && reason === "trust" ? ["the record"] : read;
    const holder =
      source.kind === "agent" && outcome === "permitted" && this.sandbox.view.holds(request.device)[0]?.by;
    return {
      group,
      standing,
      taint: origins.map((origin) => ({ origin, excerpt: "" })),
      unattended: source.kind !== "person" && outcome === "denied" && reason !== "bounds",
      ...(holder && { answers: { person: holder, atMs: atMs + 1 } }),
    };
  }

  /** The replay's id for a recorded request. For a rule's, it is the latest with the same source and values. */
  private counterpart(id: string | undefined): string | undefined {
    const ask = this.asks.get(id ?? "");
    if (ask?.source.kind !== "rule") return ask?.id;
    const alike = ({ source, params }: Pick<Ask, "source" | "params">): string =>
      canonicalJson([sourceKey(source), params]);
    return this.sandbox.view
      .activity({ device: ask.request.device, sourceKind: "rule", limit: 20 })
      .find((one) => alike(one) === alike(ask))?.id;
  }

  private cardOf(id: string): string {
    return this.sandbox.view.action(this.counterpart(id) ?? "")?.approval_id ?? "";
  }
}
