import type { AuditData } from "../model/audit.js";
import type { KillState } from "../model/oversight.js";
import type { ActionRecord } from "../model/records.js";
import { type Caller, sourceOf } from "../model/source.js";
import type { DoorContext } from "./context.js";
import type { Leases } from "./leases.js";
import { requireOwner, requirePerson } from "./roles.js";
import type { Undo } from "./undo.js";

/** Whether a rule, the planner or an agent acted without a person's approval. */
export function isAutonomous({ source, approvedBy }: Pick<ActionRecord, "source" | "approvedBy">): boolean {
  return ["rule", "planner", "agent"].includes(source.kind) && !approvedBy;
}

export class KillSwitch {
  constructor(
    private readonly door: DoorContext,
    private readonly leases: Leases,
    private readonly undo: Undo,
  ) {}

  async engage(
    caller: Caller,
    { reason, rollback = false }: { reason?: string; rollback?: boolean | string[] } = {},
  ): Promise<KillState> {
    requirePerson(caller, "engage the kill switch");
    const { switchState, timeline, events } = this.door;
    const isNew = !switchState.engaged;
    // Engaging again keeps the first time, since that is what a later rollback counts from.
    const engagement = switchState.engagement ?? { by: caller.name, reason, sinceMs: timeline.now() };
    switchState.set(engagement);
    const stored = this.store(caller, { engaged: true, reason, rollback });
    this.leases.end(sourceOf(caller), ({ protective }) => !protective);
    if (rollback) this.rollBack(caller, rollback, engagement.sinceMs);
    if (isNew) {
      events.emit("kill.changed", switchState.state());
      events.emit("notice", {
        event: "kill_switch",
        subject: `engaged at ${engagement.sinceMs}`,
        title: "The kill switch is engaged",
        message: `${caller.name} engaged the kill switch${reason ? `: ${reason.replace(/\.$/, "")}` : ""}. Nothing runs by itself until an owner releases it.`,
      });
    }
    await stored;
    return switchState.state();
  }

  async release(caller: Caller): Promise<KillState> {
    requireOwner(caller, "release the kill switch");
    const { switchState, events } = this.door;
    if (switchState.engaged) {
      switchState.set(undefined);
      const stored = this.store(caller, { engaged: false });
      events.emit("kill.changed", switchState.state());
      await stored;
    }
    return switchState.state();
  }

  private store(caller: Caller, data: AuditData["kill_switch"]): Promise<void> {
    const { audit, committer } = this.door.store;
    return committer.keep(() => audit.append({ kind: "kill_switch", source: sourceOf(caller), data }));
  }

  private rollBack(caller: Caller, which: true | string[], engagedAtMs: number): void {
    const { store, journal, log } = this.door;
    const sweep = which === true;
    // An unknown id is skipped, since an error here must not make engaging the kill switch fail.
    const undoable = store.actions.undoableAt(engagedAtMs).filter(({ context }) => !context.protective);
    const chosen = sweep
      ? undoable.filter(isAutonomous)
      : [...new Set(which)].flatMap((id) => journal.latest(id) ?? []);
    // Under the switch no valve follows its room back, so the commands that carried a request out go back with it.
    const followers = undoable.filter(({ context }) => chosen.some(({ id }) => id === context.follows));
    const parents = [...chosen, ...followers.filter(({ id }) => !chosen.some((one) => one.id === id))];
    this.undo
      .all(parents, { by: sourceOf(caller), rollback: { engagedAtMs, sweep } })
      .catch((error: unknown) => log.error({ err: error }, "The rollback stopped before its end."));
  }
}
