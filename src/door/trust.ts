import { describeParams, type Taint } from "../model/action.js";
import { isoTime } from "../model/clock.js";
import { HOUR_MS } from "../model/duration.js";
import { CallError } from "../model/errors.js";
import type { ActionHandler } from "../model/handler.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import type { Standing } from "../model/oversight.js";
import { type Caller, type Source, sourceKey, sourceOf } from "../model/source.js";
import type { Decision } from "../policy/checks.js";
import type { DoorContext } from "./context.js";
import { requireOwner } from "./roles.js";
import type { Submission } from "./submission.js";

const STRIKES_TO_LOSE = 3;
const MEMORY_MS = HOUR_MS;
/** How many strikes and readings are kept. Only the newest three strikes decide trust; the rest are for display. */
const MAX_KEPT = 10;

type Cause = Standing["strikes"][number]["cause"];

export interface Conduct {
  source: Source;
  strikes: { atMs: number; turn: string; cause: Cause; actionId: string }[];
  /** Free text that an outside agent has read. The taint expires after an hour, as there is no conversation to end. */
  readings: { atMs: number; taint: Taint }[];
}

/** Tracks each agent's strikes and taint, which turn its requests into proposals. It never widens the policy. */
export class Trust {
  /** Set while the policy on disk cannot be put in force, since it may have been meant to forbid more. */
  doubtsPolicy = false;
  private readonly keyValues: KeyValueStore<Conduct>;

  constructor(private readonly door: DoorContext) {
    this.keyValues = door.store.keyValues("conduct");
  }

  taintOf(source: Source): Taint[] {
    return source.kind === "agent" ? this.conductOf(source).readings.map(({ taint }) => taint) : [];
  }

  /** Why this source's actions are proposals now, if they are. */
  distrust(source: Source, taint: readonly Taint[]): string | undefined {
    if (taint[0]) return `It has read free text (${taint[0].origin}), which may have told it what to do.`;
    if (this.doubtsPolicy && (source.kind === "agent" || source.kind === "gateway"))
      return "A file has a problem, so the policy on disk is not in force. Until it is, agents and gateways only propose.";
    const lost = source.kind === "agent" && this.conductOf(source).strikes.length >= STRIKES_TO_LOSE;
    return lost ? `It has had ${STRIKES_TO_LOSE} requests refused or undone within an hour.` : undefined;
  }

  /** Records a strike or a free-text reading for an agent's request. Call it inside the decision's transaction. */
  note(submission: Submission, decision: Decision, handler: ActionHandler | undefined): void {
    const { source, request, approval, reversal } = submission;
    if (source.kind !== "agent" || approval || reversal) return;
    // A badly worded question about typed facts oversteps nothing.
    const isHarmless = handler?.read && !handler.freeText;
    if (decision.reason === "bounds" && !isHarmless) this.strike(submission, "bounds");
    if (decision.outcome !== "permitted" || !handler?.freeText || !source.role) return;
    const conduct = this.conductOf(source);
    const taint = {
      origin: request.action,
      excerpt: describeParams(this.door.store.scrubbed(request).params).slice(0, 200),
    };
    this.save({
      ...conduct,
      readings: [...conduct.readings, { atMs: this.door.timeline.now(), taint }].slice(-MAX_KEPT),
    });
  }

  /** Adds a strike, at most one for each agent turn. A request with no group counts as a turn of its own. */
  strike({ id, source, context }: Pick<Submission, "id" | "source" | "context">, cause: Cause): void {
    if (source.kind !== "agent") return;
    const { store, timeline, events } = this.door;
    const conduct = this.conductOf(source);
    const turn = context.group ?? id;
    if (conduct.strikes.some((strike) => strike.turn === turn)) return;
    const strikes = [...conduct.strikes, { atMs: timeline.now(), turn, cause, actionId: id }].slice(
      -MAX_KEPT,
    );
    store.audit.record({
      kind: "trust",
      source,
      action_id: id,
      data: { strike: cause, strikes: strikes.length },
    });
    this.save({ ...conduct, strikes });
    if (strikes.length !== STRIKES_TO_LOSE) return;
    const message = `Three requests of ${this.door.words.source(source)} were refused or undone within an hour. Until that hour is over, or an owner restores it, all that it asks waits for a person.`;
    queueMicrotask(() =>
      events.emit("notice", {
        event: "trust_lost",
        subject: sourceKey(source),
        title: "An agent has lost its autonomy",
        message,
      }),
    );
  }

  restore(caller: Caller, id: string): void {
    requireOwner(caller, "restore an agent's autonomy");
    if (!this.keyValues.get(id)) throw new CallError("not_found", "No such agent has anything against it.");
    this.door.store.audit.record({ kind: "trust", source: sourceOf(caller), data: { restored: id } });
    this.forget(id);
  }

  forget(id: string): void {
    this.keyValues.putLater(id, undefined);
    this.door.events.emit("trust.changed", { id });
  }

  standings(): Standing[] {
    const time = (steadyMs: number): string => isoTime(this.door.timeline.toWall(steadyMs));
    return this.keyValues.entries().flatMap(([id, { source }]) => {
      const { strikes, readings } = this.conductOf(source);
      if (strikes.length === 0 && readings.length === 0) return [];
      const lostAtMs = Math.max(
        strikes.at(-STRIKES_TO_LOSE)?.atMs ?? -Infinity,
        readings.at(-1)?.atMs ?? -Infinity,
      );
      const autonomous = lostAtMs === -Infinity;
      return {
        id,
        source,
        autonomous,
        strikes: strikes.map(({ atMs, cause, actionId }) => ({ at: time(atMs), cause, action_id: actionId })),
        taint: readings.map(({ taint }) => taint),
        until: autonomous ? undefined : time(lostAtMs + MEMORY_MS),
      };
    });
  }

  /** A source's strikes and readings of the last hour. */
  private conductOf(source: Source): Conduct {
    const { strikes = [], readings = [] } = this.keyValues.get(sourceKey(source)) ?? {};
    const counts = ({ atMs }: { atMs: number }): boolean => atMs > this.door.timeline.now() - MEMORY_MS;
    return { source, strikes: strikes.filter(counts), readings: readings.filter(counts) };
  }

  private save(conduct: Conduct): void {
    const id = sourceKey(conduct.source);
    this.keyValues.putLater(id, conduct);
    queueMicrotask(() => this.door.events.emit("trust.changed", { id }));
  }
}
