import type { Result } from "../model/action.js";
import type { SeenStep } from "../model/door.js";
import { CallError } from "../model/errors.js";
import type { Approval } from "../model/oversight.js";
import type { Caller } from "../model/source.js";
import type { Approvals } from "./approvals.js";
import type { Cards } from "./cards.js";
import { requirePerson } from "./roles.js";

/** One answer to the cards of one agent turn. Each card still goes through `Approvals` by itself. */
export class Plans {
  constructor(
    private readonly cards: Cards,
    private readonly approvals: Approvals,
  ) {}

  /** Approves the steps that the person saw, in the order in which they were asked for. If one has changed, none. */
  async approve(caller: Caller, plan: string, seen: readonly SeenStep[]): Promise<Result[]> {
    requirePerson(caller, "approve");
    const steps = this.stepsOf(plan).filter((step) =>
      seen.some(({ id, revision }) => id === step.id && revision === step.revision),
    );
    if (steps.length !== seen.length)
      throw new CallError("conflict", "The plan has changed. Nothing was approved, so read it again.");
    const results: Result[] = [];
    for (const { id, revision } of steps)
      results.push(await this.approvals.approve(caller, id, { revision }));
    return results;
  }

  async reject(caller: Caller, plan: string): Promise<Result[]> {
    requirePerson(caller, "reject");
    const results: Result[] = [];
    for (const { id } of this.stepsOf(plan)) results.push(await this.approvals.reject(caller, id));
    return results;
  }

  private stepsOf(plan: string): Approval[] {
    const steps = this.cards.inPlan(plan);
    if (steps.length === 0) throw new CallError("not_found", "No such plan is waiting.");
    return steps;
  }
}
