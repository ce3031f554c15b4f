import type { ActionRequest, RequestContext, Result } from "../model/action.js";
import type { Cancel, Clock } from "../model/clock.js";
import type { HomeView } from "../model/device.js";
import type { DoorClient, DoorView, Verdict } from "../model/door.js";
import { messageOf } from "../model/errors.js";
import type { Events } from "../model/events.js";
import { newId } from "../model/id.js";
import type { Log } from "../model/log.js";
import type { Notify } from "../model/notice.js";
import type { Lease } from "../model/oversight.js";
import type { Source } from "../model/source.js";
import { Timer } from "../model/timer.js";
import { capitalise } from "../model/words/names.js";
import type { PeopleWords } from "../model/words/people.js";
import { type Effect, NO_TARGETS, next, type ReconcileEvent } from "./next.js";
import type { DeviceTargets, Facts, Obstacle, Pursuit, Target, Terms } from "./target.js";

const STATE_WORDS = {
  person: "A person has changed it, and that stands for now.",
  kill_switch: "The kill switch is engaged.",
  switched_off: "It is switched off.",
} as const;

/** The rule, plan or room behind some targets. */
export interface TargetOwner {
  key: string;
  source: Source;
  terms: Terms;
  /** Left out, it is the door's own preview for `source`. */
  preview?(request: ActionRequest, context: RequestContext): Verdict;
  answered?(result: Result): void;
  deferred?(target: Target, to: Source): void;
  /** Called if another controller keeps changing the device back and the owner's terms have `pauses`. */
  pause?(device: string, why: string): void;
}

/** A target as its owner hands it in. */
export interface OwnedTarget extends Omit<Target, "owner" | "source" | "terms"> {
  terms?: Terms;
  /** The id of the target's last request from before a restart. */
  actionId?: string;
  /** Whether its conditions still hold. Undefined while they are unknown. */
  wanted?(): boolean | undefined;
  /** Persists a target across restarts. Called with what is left of it, or with undefined once it has ended. */
  store?(left: Pick<OwnedTarget, "request" | "actionId"> | undefined): void;
}

export interface ReconcilerContext {
  clock: Clock;
  log: Log;
  events: Events;
  home: HomeView;
  view: Pick<DoorView, "leases" | "holds" | "killSwitch" | "policy" | "action" | "approvals">;
  notify: Notify;
  words: PeopleWords;
  bind(source: Source): DoorClient;
  /** Whether a lease is to be ended once no target wants it. */
  manages(lease: Lease): boolean;
  /** How long a device that has not reported since the start is still waited for. */
  awaitedForMs?(device: string): number;
  /** Called when any target's obstacle changes. */
  onUpdate?(): void;
}

/** Runs `next` for each device against the real clock and door. The door keeps no targets, so asking again starts here. */
export class Reconciler {
  private readonly states = new Map<string, DeviceTargets>();
  private readonly timers = new Map<string, Timer>();
  private readonly owners = new Map<string, TargetOwner>();
  private readonly targets = new Map<string, OwnedTarget>();
  private readonly unanswered = new Set<Target>();
  private readonly underWay = new Set<Promise<unknown>>();
  /** An `OWNER DEVICE` key for each pair that may have a card waiting. */
  private readonly cards = new Set<string>();
  private readonly cancels: Cancel[];
  /** False until the stored targets are back. The door emits events before that, when every lease would seem orphaned. */
  private running = false;

  constructor(private readonly context: ReconcilerContext) {
    const { events } = context;
    const tell = (device: string, event: ReconcileEvent): void => {
      if (!this.states.get(device)?.pursuits.length) return;
      this.dispatch(device, event);
      this.evaluate(device);
    };
    this.cancels = [
      events.on("device.changed", (change) => {
        const { device, previous, changed, unknown } = change;
        if (!this.states.has(device.id)) return;
        // What outranked a request for a room may be gone, though the room has the same target.
        const isSetting = (name: string): unknown =>
          device.properties[name]?.writable || (device.has_week && name === "reason");
        if (device.available !== previous.available || [...Object.keys(changed), ...unknown].some(isSetting))
          tell(device.id, { type: "device_changed", change });
      }),
      events.on("action.updated", (activity) =>
        tell(activity.request.device ?? "", { type: "action_updated", activity }),
      ),
      events.on("claims.changed", ({ device }) => this.evaluate(device)),
      events.on("kill.changed", () => this.evaluateAll()),
      events.on("pause.changed", () => this.evaluateAll()),
      events.on("policy.changed", () => this.evaluateAll()),
    ];
  }

  /** Makes an owner known, with the cards that it had waiting before a restart. */
  enrol(owner: TargetOwner): void {
    this.owners.set(owner.key, owner);
    for (const { source, request } of this.context.view.approvals())
      if (source.kind === owner.source.kind && source.name === owner.source.name)
        this.cards.add(`${owner.key} ${request.device}`);
  }

  /** Adds a target, or changes the one with its id. It is first looked at on the next `evaluate`. */
  set(owner: TargetOwner, owned: OwnedTarget): void {
    const { actionId, wanted: _wanted, store: _store, terms = owner.terms, ...target } = owned;
    this.owners.set(owner.key, owner);
    this.targets.set(owned.id, owned);
    // The door knows how the request ended, even if the daemon died before the answer came.
    const last = actionId === undefined ? undefined : this.context.view.action(actionId);
    const { key, source } = owner;
    this.dispatch(owned.request.device, {
      type: "set",
      target: { ...target, owner: key, source, terms },
      last,
    });
  }

  remove(id: string): void {
    const device = this.targets.get(id)?.request.device;
    if (device !== undefined) this.dispatch(device, { type: "remove", id });
  }

  pursuits(device: string, owner?: TargetOwner): Pursuit[] {
    return (this.states.get(device)?.pursuits ?? []).filter((one) => !owner || one.owner === owner.key);
  }

  /** Counts a round that the owner itself saw. Returns how long it must wait, or `Infinity` if it has paused. */
  countRound({ key, terms }: TargetOwner, device: string): number {
    const effects = this.dispatch(device, { type: "round", owner: { owner: key, terms } });
    return effects.find((effect) => effect.type === "contested")?.waitMs ?? 0;
  }

  evaluate(device: string): void {
    if (this.running) this.dispatch(device, { type: "evaluate" });
  }

  /** Evaluates every device that has a target or a lease. */
  evaluateAll(): void {
    const leased = this.context.view.leases().map(({ device }) => device);
    for (const device of new Set([...this.states.keys(), ...leased])) this.evaluate(device);
  }

  /** Submits one request, and tells a person if a protective one is stopped. It never rejects. */
  async submit(owner: TargetOwner, request: ActionRequest, context: RequestContext): Promise<Result> {
    const { bind, log } = this.context;
    const { device } = request;
    const result = await bind(owner.source)
      .submit(request, context)
      .catch((error): Result => {
        log.error({ err: error, source: owner.source }, "A request got no verdict");
        return {
          id: request.id ?? "",
          outcome: "failed",
          reason: "interrupted",
          detail: messageOf(error),
          tier: 3,
        };
      });
    const { outcome, reason } = result;
    // The door joins or replaces the old card for a new proposal. After any other outcome, withdraw it.
    if (outcome === "proposed") this.cards.add(`${owner.key} ${device}`);
    else if (device) this.withdraw(owner, device);
    // A lost command does not count as stopped: it is retried, and has a notice of its own.
    const wasStopped = ["proposed", "denied", "dry_run"].includes(outcome) || reason === "unavailable";
    if (context.protective && wasStopped) this.tellOfBlock(owner, request, result);
    owner.answered?.(result);
    return result;
  }

  tellOfBackOff({ source }: TargetOwner, why: string): void {
    const { notify, words } = this.context;
    const message = `${why} ${capitalise(words.source(source))} goes on trying, but less often.`;
    notify({
      event: "command_lost",
      title: "A setting keeps being undone",
      message,
      subject: `${source.name} backs off`,
    });
  }

  describe(obstacle: Obstacle): string {
    const { words } = this.context;
    if (typeof obstacle === "string") return STATE_WORDS[obstacle];
    return "rival" in obstacle
      ? `It is left to ${words.source(obstacle.rival)} for now.`
      : words.verdict(obstacle);
  }

  /** Takes back an owner's card for a device, if it has one waiting. */
  withdraw({ key, source }: TargetOwner, device: string): void {
    if (!this.cards.delete(`${key} ${device}`)) return;
    const withdrawn = this.context.bind(source).withdraw(device);
    this.track(
      withdrawn.catch((error) =>
        this.context.log.error({ err: error, source }, "A card could not be withdrawn"),
      ),
    );
  }

  start(): void {
    this.running = true;
  }

  /** The daemon is stopping. Leases and stored targets are left for the next start. */
  stop(): void {
    this.running = false;
    for (const cancel of this.cancels) cancel();
    for (const timer of this.timers.values()) timer.clear();
  }

  /** Resolves when the requests under way have their answers. */
  async idle(): Promise<void> {
    while (this.underWay.size > 0) await Promise.all(this.underWay);
  }

  private dispatch(device: string, event: ReconcileEvent): Effect[] {
    const before = this.states.get(device);
    const { state, effects, wakeInMs } = next(before ?? NO_TARGETS, event, this.factsOf(device));
    if (before || event.type !== "evaluate") this.states.set(device, state);
    if (before && wakeInMs !== undefined) {
      const timer = this.timers.get(device) ?? new Timer(this.context.clock, () => this.evaluate(device));
      this.timers.set(device, timer);
      timer.set(wakeInMs);
    }
    for (const effect of effects) this.perform(device, effect);
    const obstacles = ({ pursuits }: DeviceTargets): string =>
      JSON.stringify(pursuits.flatMap(({ obstacle }) => obstacle ?? []));
    if (obstacles(state) !== obstacles(before ?? NO_TARGETS)) this.context.onUpdate?.();
    return effects;
  }

  private factsOf(device: string): Facts {
    const { clock, home, view, bind, manages, awaitedForMs } = this.context;
    return {
      nowMs: clock.monotonic(),
      wallMs: clock.now(),
      device: home.device(device),
      leases: view.leases(device),
      holds: view.holds(device),
      engaged: view.killSwitch().engaged,
      awaitedMs: awaitedForMs?.(device) ?? 0,
      isOwnerWaiting: ({ owner }) =>
        [...this.unanswered].some((one) => one.owner === owner && one.request.device === device),
      manages,
      wanted: ({ id }) => (this.targets.get(id)?.wanted ?? (() => true))(),
      preview: ({ owner, source }, request, context) =>
        this.owners.get(owner)?.preview?.(request, context) ?? bind(source).preview(request, context),
      maxForMs: ({ request, source: { kind } }) =>
        (kind === "system" ? undefined : view.policy(request.action, kind, device)?.maxForMs) ?? Infinity,
      sequenceOf: (actionId) => view.action(actionId)?.sequence,
    };
  }

  private perform(device: string, effect: Effect): void {
    if (effect.type === "end_lease") {
      this.context.bind(effect.source).endLeases(device, effect.properties);
      return;
    }
    const { notify, words } = this.context;
    const owner = this.owners.get("owner" in effect ? effect.owner : effect.target.owner) as TargetOwner;
    switch (effect.type) {
      case "ask":
        // An earlier effect may have paused the owner, which removes its targets.
        if (this.targets.has(effect.target.id)) this.track(this.ask(owner, effect));
        break;
      case "narrowed":
        this.store(effect.target.id, { request: effect.target.request });
        break;
      case "ended":
        this.targets.get(effect.target.id)?.store?.(undefined);
        this.targets.delete(effect.target.id);
        break;
      case "deferred":
        owner.deferred?.(effect.target, effect.to);
        break;
      case "withdraw":
        this.withdraw(owner, device);
        break;
      case "overruled":
        this.tellOfBlock(owner, effect.target.request, "person");
        break;
      case "deaf": {
        const { request, terms } = effect.target;
        notify({
          event: "command_lost",
          title: `${words.device(device)} does not answer`,
          message: `${capitalise(words.source(owner.source))} asked ${words.device(device)} for ${words.values(device, request.params)} ${terms.tries} times in vain. ${words.verdict(effect.result)}`,
          subject: `${owner.source.name} ${device}`,
        });
        break;
      }
      case "contested": {
        const why = `Something else keeps changing ${words.device(device)} back.`;
        if (effect.waitMs === Infinity) owner.pause?.(device, why);
        else if (effect.isNews) this.tellOfBackOff(owner, why);
      }
    }
  }

  private tellOfBlock({ source }: TargetOwner, { action, device }: ActionRequest, obstacle: Obstacle): void {
    const { notify, words } = this.context;
    notify({
      event: "protective_blocked",
      title: "Protection was stopped",
      message: `${capitalise(words.source(source))} could not act on ${device ? words.device(device) : action} to protect the house. ${this.describe(obstacle)}`,
      subject: `${source.name} ${device ?? action} ${typeof obstacle === "object" && "reason" in obstacle ? obstacle.reason : "hold"}`,
    });
  }

  private async ask(
    owner: TargetOwner,
    { target, request, context }: Effect & { type: "ask" },
  ): Promise<void> {
    const { clock } = this.context;
    const [id, askedMs] = [newId(), clock.monotonic()];
    this.store(target.id, { actionId: id });
    this.unanswered.add(target);
    const result = await this.submit(owner, { id, ...request }, context);
    this.unanswered.delete(target);
    this.dispatch(request.device, { type: "answered", target, result, tookMs: clock.monotonic() - askedMs });
    this.evaluate(request.device);
  }

  private store(id: string, change: Partial<OwnedTarget>): void {
    const owned = this.targets.get(id);
    if (!owned?.store) return;
    const { request, actionId } = Object.assign(owned, change);
    owned.store({ request, actionId });
  }

  private track(work: Promise<unknown>): void {
    this.underWay.add(work);
    void work.finally(() => this.underWay.delete(work));
  }
}
