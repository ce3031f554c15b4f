import type { Params } from "../model/action.js";
import { SET_HOLIDAY, SET_PRESENCE } from "../model/climate.js";
import { isoTime } from "../model/clock.js";
import { DAY_MS } from "../model/duration.js";
import type { ActionHandler, HandlerCall, HandlerOutcome } from "../model/handler.js";
import { own } from "../model/json.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import { SET_WEEK } from "../model/kinds/room.js";
import { CONTROLLER, sourceKey } from "../model/source.js";
import { type Change, HOUSE_CHANGES, ROOM_CHANGES, type Scene, withSlots } from "./changes.js";
import { type ClimateContext, momentOf } from "./context.js";
import type { House } from "./house.js";
import { hasLapsedSince } from "./lapsed.js";
import { changedPieces, type Plans, planOf, type RoomPlan, restorePieces } from "./plans.js";
import { BadParams } from "./week.js";
import type { Zone } from "./zone.js";

/** What undoing one request puts back. */
export interface Snapshot {
  /** Steady time. */
  atMs: number;
  pieces: Partial<Plans>;
  /** The same, as parameters that people can read. */
  earlier: Params;
  /** The run of taps that the request was part of, with whose it was. */
  series?: string;
}

function seriesOf({ series, source }: HandlerCall): string | undefined {
  return series && `${sourceKey(source)} ${series}`;
}

/** Whether a request is the planner's, and its override stands. Such a one leaves no stamp. */
function isPlanners(plans: Plans, { id, device = "" }: HandlerCall): boolean {
  return planOf(plans, device).overrides.some(({ actionId, rank }) => rank === "plan" && actionId === id);
}

/** Carries out the actions on rooms, weeks, holidays and presence, once the door has permitted them. */
export class Actions {
  private readonly snapshots: KeyValueStore<Snapshot>;

  constructor(
    private readonly context: ClimateContext,
    private readonly house: House,
    /** Makes the rooms follow the new plans before the request is answered. */
    private readonly settle: () => void,
  ) {
    this.snapshots = context.keyValues("climate.undo");
  }

  scene(): Scene {
    const now = momentOf(this.context);
    return { now, plans: this.house.plans(now), settings: this.context.settings };
  }

  /** The plans as they would be after a request. Undefined if it is for no room, and not for the house either. */
  plansAfter(scene: Scene, call: HandlerCall): Plans | undefined {
    const room = this.house.rooms.get(call.device ?? "");
    const change = this.changeOf(call.action, room);
    if (!change || (call.device !== undefined && !room)) return undefined;
    const plans = change.apply(scene, call, room as Zone);
    const { said } = plans.presence;
    // Saying what the devices say already hands presence back to them.
    const isAgreed =
      call.action === SET_PRESENCE && said?.home && this.house.presence.devices().some(({ home }) => home);
    return this.house.advance(
      isAgreed ? { ...plans, presence: { ...plans.presence, said: undefined } } : plans,
      scene.now,
    );
  }

  handler(action: string): ActionHandler | undefined {
    const isForRoom = own(ROOM_CHANGES, action) !== undefined;
    const change = own(ROOM_CHANGES, action) ?? own(HOUSE_CHANGES, action);
    if (!change) return undefined;
    const roomOf = ({ device }: { device?: string }): Zone => this.house.rooms.get(device ?? "") as Zone;
    const { about, rebase } = change;
    return {
      takes: (device) => isForRoom && this.house.rooms.has(device),
      check: (params, device) =>
        isForRoom && device === undefined
          ? "It needs a room as its device."
          : this.check(action, change, params, device),
      subject: about === undefined ? undefined : () => about,
      rebase: rebase && ((request, base) => rebase(this.scene(), request.params, base, roomOf(request))),
      run: async (call) => this.run(call, change, roomOf(call)),
      undo: {
        capture: (call) =>
          this.startOfRun(call, change, roomOf(call))?.earlier ??
          change.earlier(this.scene(), call, roomOf(call)),
        conflicts: (call) => this.conflicts(call, change, roomOf(call)),
        restore: async (call) => this.restore(call, roomOf(call)),
      },
    };
  }

  /** Forgets what can no longer be undone. */
  prune(): void {
    const { steady, clock, view } = this.context;
    for (const [id, { atMs }] of this.snapshots.entries()) {
      const isOver = (): boolean => !(Date.parse(view.action(id)?.undo_until ?? "") > clock.now());
      if (steady.now() - atMs > DAY_MS && isOver()) this.snapshots.putLater(id, undefined);
    }
  }

  private changeOf(action: string, room: Zone | undefined): Change<Zone> | undefined {
    return own(room ? ROOM_CHANGES : HOUSE_CHANGES, action);
  }

  private check(
    action: string,
    { takes }: Change<Zone>,
    params: Params,
    device?: string,
  ): string | undefined {
    if (!takes) return undefined;
    const stray = Object.keys(params).find((name) => !takes.includes(name));
    if (stray !== undefined) return `It takes no ${JSON.stringify(stray.slice(0, 40))}.`;
    try {
      const call = {
        id: "",
        source: CONTROLLER,
        action,
        device,
        params,
        terms: {},
        tainted: false,
        taint: [],
      };
      this.plansAfter(this.scene(), call);
      return undefined;
    } catch (error) {
      if (error instanceof BadParams) return error.message;
      throw error;
    }
  }

  private conflicts(call: HandlerCall, change: Change<Zone>, room: Zone): boolean {
    const { id, device } = call;
    const { plans, now } = this.scene();
    if (isPlanners(plans, call) || change.stamp(plans, room) === id) return false;
    const planBefore = (stamp: string): RoomPlan | undefined =>
      own(this.snapshots.get(stamp)?.pieces.rooms, room.id);
    return device === undefined || !hasLapsedSince(id, planOf(plans, room.id), now, planBefore);
  }

  /** What the undo of the tap before goes back to, if this request is the next of the same run. */
  private startOfRun(call: HandlerCall, change: Change<Zone>, room: Zone): Snapshot | undefined {
    const series = seriesOf(call);
    const before = series && this.snapshots.get(change.stamp(this.scene().plans, room) ?? "");
    return before && before.series === series ? before : undefined;
  }

  private run(call: HandlerCall, change: Change<Zone>, room: Zone): HandlerOutcome {
    const scene = this.scene();
    const plans = this.plansAfter(scene, call) ?? scene.plans;
    const { pieces, earlier } = this.startOfRun(call, change, room) ?? {
      pieces: changedPieces(scene.plans, plans, call.id),
      earlier: change.earlier(scene, call, room),
    };
    this.snapshots.putLater(call.id, { atMs: scene.now.steadyMs, pieces, earlier, series: seriesOf(call) });
    return this.commit(plans, call);
  }

  private restore(call: HandlerCall, room: Zone | undefined): HandlerOutcome {
    const { reversalOf = "", action } = call;
    const snapshot = this.snapshots.get(reversalOf);
    if (!snapshot) return { status: "refused", detail: "How it was before is no longer known." };
    const { plans, now } = this.scene();
    const restored = restorePieces(plans, snapshot.pieces, reversalOf);
    const slotted = room && action === SET_WEEK ? withSlots(restored, room, now) : restored;
    const outcome = this.commit(this.house.advance(slotted, now), call);
    if (action !== room?.action) return outcome;
    // The week or presence may have moved on since, so the target need not be the earlier one.
    const target = this.changeOf(action, room)?.earlier(this.scene(), call, room);
    return { status: "done", data: { target } };
  }

  private commit(plans: Plans, { action, device, terms }: HandlerCall): HandlerOutcome {
    const personAtMs = terms.person === undefined ? terms.personAtMs : this.context.steady.now();
    for (const room of this.house.rooms.values())
      if (personAtMs !== undefined && (device ?? room.id) === room.id) room.notePerson(personAtMs);
    this.house.commit(plans);
    this.settle();
    const { booked } = plans.holiday;
    const dates = action === SET_HOLIDAY &&
      booked && { from: isoTime(booked.fromMs), until: isoTime(booked.untilMs) };
    return { status: "done", data: dates || undefined };
  }
}
