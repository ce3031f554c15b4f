import { z } from "zod";
import type { TokenView } from "../model/access.js";
import {
  type ActionRequest,
  type Agreement,
  actionRequest,
  type Params,
  type Taint,
} from "../model/action.js";
import { type Cancel, isoTime } from "../model/clock.js";
import type { DoorClient } from "../model/door.js";
import { DAY_MS, HOUR_MS } from "../model/duration.js";
import { CallError } from "../model/errors.js";
import type { ActionHandler, HandlerCall, HandlerOutcome, LaterStep } from "../model/handler.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import { formatLocalTime } from "../model/local-time.js";
import { MOMENT_FORMS, parseMoment } from "../model/moment.js";
import { ADD_RULE_ACTION, CHANGE_RULE_ACTION, type OneOff, SCHEDULE_ACTION } from "../model/rules.js";
import { type Caller, type Source, sourceKey, sourceOf } from "../model/source.js";
import { Timer } from "../model/timer.js";
import type { PeopleWords } from "../model/words/people.js";
import type { EngineContext } from "./engine/context.js";

const MAX_PER_SOURCE = 50;
const MAX_AHEAD_MS = 366 * DAY_MS;
/** How long a one-off waits for the daemon or its device to come back, or for its agent to be resumed. */
const CATCH_UP_MS = HOUR_MS;

const GONE = "There is no such one-off. It may have run already.";

const scheduling = z.strictObject({
  at: z.string().max(64),
  request: actionRequest.omit({ id: true, series: true }),
});

export interface StoredOneOff {
  atMs: number;
  source: Source;
  /** The token that scheduled it. The one-off is dropped when that is revoked, even if a new token takes its name. */
  tokenId?: string;
  request: ActionRequest;
  taint: readonly Taint[];
  agreement?: Agreement;
}

export interface OneOffContext
  extends Pick<
    EngineContext,
    "clock" | "log" | "events" | "home" | "view" | "audit" | "keyValues" | "notify" | "timeZone" | "onUpdate"
  > {
  bind(source: Source): DoorClient;
  tokens: TokenView;
  words: PeopleWords;
}

/** Requests kept for later. Each is decided when it is due, as if whoever scheduled it had asked just then. */
export class OneOffs {
  private readonly keyValues: KeyValueStore<StoredOneOff>;
  private readonly timer: Timer;
  private cancels: Cancel[] = [];
  /** The devices that are away and have a one-off. */
  private readonly awaited = new Set<string>();

  readonly handler: ActionHandler = {
    check: (params, _device, askedAtMs) => {
      const read = this.read(params, askedAtMs);
      return typeof read === "string" ? read : undefined;
    },
    later: ({ params, askedAtMs }) => {
      const read = this.read(params, askedAtMs);
      return typeof read === "string" ? undefined : read;
    },
    run: async (call) => this.add(call),
    undo: {
      capture: ({ id }) => ({ id }),
      conflicts: ({ id }) => !this.keyValues.get(id),
      restore: async ({ params }) => {
        if (!this.keyValues.delete(String(params.id))) {
          return { status: "refused", detail: "It has already run, or was cancelled." };
        }
        this.context.onUpdate();
        return { status: "done", detail: "The one-off is cancelled." };
      },
    },
  };

  readonly canceller: ActionHandler = {
    check: ({ id }) => (typeof id === "string" ? undefined : 'It takes the "id" of a one-off.'),
    run: async (call) => {
      const id = String(call.params.id);
      const stored = this.keyValues.get(id);
      if (!stored) return { status: "refused", detail: GONE };
      if (!this.mayCancel(stored, call))
        return { status: "refused", detail: "Someone else scheduled it. A person can cancel it in the app." };
      this.drop(id, call.source);
      return { status: "done", detail: "The one-off is cancelled." };
    },
    undo: {
      capture: ({ params }) => ({ id: params.id, stored: this.keyValues.get(String(params.id)) ?? null }),
      restore: async ({ params }) => {
        const stored = params.stored as StoredOneOff | null;
        if (!stored || stored.atMs <= this.context.clock.now())
          return { status: "refused", detail: "Its time has passed." };
        this.keyValues.put(String(params.id), stored);
        this.wake();
        this.context.onUpdate();
        return { status: "done", detail: "The one-off is scheduled again." };
      },
    },
  };

  constructor(private readonly context: OneOffContext) {
    this.keyValues = context.keyValues("one_offs");
    this.timer = new Timer(context.clock, () => this.wake());
  }

  start(): void {
    const { events } = this.context;
    this.cancels = [
      events.on("clock.changed", () => this.wake()),
      events.on("pause.changed", () => this.wake()),
      events.on("token.revoked", () => {
        this.wake();
        this.context.onUpdate();
      }),
      events.on("device.changed", ({ device, previous }) => {
        if (this.awaited.has(device.id) && device.available && !previous.available) this.wake();
      }),
    ];
    this.wake();
  }

  stop(): void {
    for (const cancel of this.cancels) cancel();
    this.timer.clear();
  }

  list(): OneOff[] {
    return this.active().map(([id, stored]) => describe(id, stored));
  }

  cancel(id: string, caller: Caller): void {
    if (!this.keyValues.get(id)) throw new CallError("not_found", GONE);
    this.drop(id, sourceOf(caller));
  }

  private drop(id: string, source: Source): void {
    this.keyValues.delete(id);
    this.context.audit.record({ kind: "one_off", source, action_id: id, data: { event: "cancelled" } });
    this.context.onUpdate();
  }

  /** Another source's one-off takes a person's word, and is no way round the tier of its own request. */
  private mayCancel({ source: owner, request }: StoredOneOff, { id, source, terms }: HandlerCall): boolean {
    const { view } = this.context;
    if (sourceKey(owner) === sourceKey(source) || source.kind === "person" || view.action(id)?.approved_by)
      return true;
    return (
      terms.person !== undefined && (view.policy(request.action, "agent", request.device)?.tier ?? 3) < 3
    );
  }

  private wake(): void {
    const { clock, home, view } = this.context;
    this.awaited.clear();
    let nextMs = Infinity;
    for (const [id, stored] of view.clock().behind ? [] : this.active()) {
      const { device } = stored.request;
      const away = device !== undefined && home.device(device)?.available === false;
      const isHeld = stored.source.kind === "agent" && view.agentPause().paused;
      const dueMs = stored.atMs + (away || isHeld ? CATCH_UP_MS : 0);
      if (away) this.awaited.add(device);
      if (dueMs <= clock.now()) void this.run(id, stored);
      else nextMs = Math.min(nextMs, stored.atMs > clock.now() ? stored.atMs : dueMs);
    }
    this.timer.set(nextMs - clock.now());
  }

  /** Soonest first. Those of a revoked token are dropped on the way. */
  private active(): [string, StoredOneOff][] {
    const active: [string, StoredOneOff][] = [];
    for (const [id, stored] of this.keyValues.entries()) {
      if (stored.tokenId === undefined || this.context.tokens.holderOf(stored.tokenId))
        active.push([id, stored]);
      else this.keyValues.putLater(id, undefined);
    }
    return active.sort(([, a], [, b]) => a.atMs - b.atMs);
  }

  private async run(id: string, stored: StoredOneOff): Promise<void> {
    const { clock, bind, log, onUpdate } = this.context;
    const { atMs, source, request, taint, agreement } = stored;
    // Written in the same commit as the request, so a crash cannot make it run twice.
    this.keyValues.putLater(id, undefined);
    onUpdate();
    if (clock.now() - atMs >= CATCH_UP_MS) {
      const isPaused = source.kind === "agent" && this.context.view.agentPause().paused;
      const cause = isPaused ? "The agents were paused" : "The device or Hearthgate was away";
      this.tell(id, stored, `${cause} for an hour after it was due.`);
      return;
    }
    try {
      const result = await bind(source).submit(request, { taint, agreement });
      if (
        ["denied", "failed", "unconfirmed"].includes(result.outcome) ||
        (agreement && result.outcome === "dry_run")
      )
        this.tell(id, stored, this.context.words.verdict(result));
    } catch (error) {
      log.error({ err: error, id }, "A one-off got no verdict");
      this.tell(id, stored, "It got no verdict.");
    }
  }

  private tell(id: string, { atMs, source, request }: StoredOneOff, why: string): void {
    const { notify, audit, words } = this.context;
    const { device, params } = request;
    audit.record({ kind: "one_off", source, action_id: id, device, data: { event: "missed" } });
    notify({
      event: "command_lost",
      title: "A one-off did not come through",
      message: `${words.fullRequest({ request, params })} was due at ${words.time(atMs)}, as ${words.source(source)} had asked. ${why}`,
    });
  }

  /** The time and the request, or a sentence on what is wrong with them. */
  private read(params: Params, askedAtMs = this.context.clock.now()): LaterStep | string {
    const { clock, timeZone } = this.context;
    const { data } = scheduling.safeParse(params);
    if (!data) return 'It takes "at", and a "request" of action, device, params, for and reason.';
    const atMs = parseMoment(data.at, askedAtMs, timeZone);
    if (atMs === undefined) return `"at" must be a time such as ${MOMENT_FORMS}.`;
    if (atMs <= clock.now()) return `${formatLocalTime(atMs, timeZone)} has passed.`;
    if (atMs > clock.now() + MAX_AHEAD_MS) return "A one-off can be a year ahead at most.";
    if ([SCHEDULE_ACTION, ADD_RULE_ACTION, CHANGE_RULE_ACTION].includes(data.request.action)) {
      return `${data.request.action} cannot be scheduled.`;
    }
    return { atMs, request: data.request };
  }

  private add({ id, source, params, taint, agreement, askedAtMs }: HandlerCall): HandlerOutcome {
    const { bind, tokens, timeZone, onUpdate } = this.context;
    const read = this.read(params, askedAtMs);
    if (typeof read === "string") return { status: "refused", detail: read };
    const own = this.active().filter(([, other]) => sourceKey(other.source) === sourceKey(source));
    if (own.length >= MAX_PER_SOURCE) {
      return {
        status: "refused",
        detail: `A source can have ${MAX_PER_SOURCE} one-offs waiting, and no more.`,
      };
    }
    // Refuse a request that is already out of bounds now, while its source is there to hear why.
    const { reason, detail, ground } = bind(source).preview(read.request);
    if (reason === "bounds" || reason === "unknown_device") return { status: "refused", detail };
    const stored: StoredOneOff = {
      ...read,
      source,
      taint,
      agreement,
      tokenId: source.role && tokens.idOf(source.name),
    };
    this.keyValues.put(id, stored);
    this.wake();
    onUpdate();
    // The size of its move depends on the value at that time, so this can only warn.
    const warning =
      ground?.type === "max_move" ? ` From the present value, it would need a person then. ${detail}` : "";
    return {
      status: "done",
      detail: `It is scheduled for ${formatLocalTime(read.atMs, timeZone)}, and will be decided then.${warning}`,
      data: describe(id, stored),
    };
  }
}

function describe(id: string, { atMs, source, request, taint, agreement }: StoredOneOff): OneOff {
  return { id, at: isoTime(atMs), source, request, tainted: taint.length > 0, approved_by: agreement?.by };
}
