import type { Report } from "../../src/model/connector.js";
import { domainOf, type Entity } from "./entity.js";

export type Author = Pick<Report, "origin" | "user">;

const REMEMBERED_CALLS = 100;
/** For each automation or script, whose runs may overlap. */
const REMEMBERED_RUNS = 10;
const MAX_NAME_LENGTH = 40;

/**
 * Tells who is behind a change from the context that Home Assistant stamps on it. It reads only states, since a user
 * who is no administrator may neither list the users nor subscribe to `automation_triggered`.
 */
export class Authors {
  /** The user whose token we hold. */
  ownUser?: string;
  private ownContexts: string[] = [];
  /** By `person` entity. */
  private readonly people = new Map<string, { userId: unknown; name: string }>();
  /** By `automation` or `script` entity, the contexts of its latest runs. */
  private readonly runs = new Map<string, string[]>();

  /** Whether `learn` has any use for this entity. */
  static learnsFrom(entityId: string): boolean {
    return ["person", "automation", "script"].includes(domainOf(entityId));
  }

  learn(entityId: string, found: Entity | undefined): void {
    if (!found) {
      this.people.delete(entityId);
      this.runs.delete(entityId);
    } else if (domainOf(entityId) === "person") {
      const { user_id, friendly_name = "" } = found.attributes;
      const name = String(friendly_name)
        .replace(/[\p{C}\s]+/gu, " ")
        .trim();
      this.people.set(entityId, { userId: user_id, name: [...name].slice(0, MAX_NAME_LENGTH).join("") });
    } else if (found.context) {
      // A run writes its own entity before its first step, under the context that its steps will have.
      const contexts = new Set([found.context.id, ...(this.runs.get(entityId) ?? [])]);
      this.runs.set(entityId, [...contexts].slice(0, REMEMBERED_RUNS));
    }
  }

  noteOwnCall(contextId: string): void {
    this.ownContexts = [contextId, ...this.ownContexts].slice(0, REMEMBERED_CALLS);
  }

  /** `isAwaited`: a call of ours to this entity is unanswered, so its context is not known yet. */
  of(changed: Entity | undefined, isAwaited: boolean): Author {
    if (!changed?.context) return {};
    const { id, user_id, parent_id } = changed.context;
    if (!user_id) {
      // An automation that a time or the sun sets off has no parent, just like a report from a device.
      const isRun = parent_id || [...this.runs.values()].some((contexts) => contexts.includes(id));
      return isRun ? { origin: "automation" } : {};
    }
    // A token acts as the user who made it, so only the context tells that user's taps from our calls.
    const mayBeOurs = !this.ownUser || user_id === this.ownUser;
    if (mayBeOurs && (isAwaited || this.ownContexts.includes(id))) return { origin: "device" };
    const user = [...this.people.values()].find(({ userId }) => userId === user_id)?.name;
    return { origin: "person", ...(user && { user }) };
  }
}
