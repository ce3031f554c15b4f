import { CANCEL_HOLIDAY, SET_HOLIDAY } from "../model/climate.js";
import { isoTime } from "../model/clock.js";
import type { Consequences, HandlerCall, Move, Objection } from "../model/handler.js";
import { RESUME_ROOM, type RoomMode, SET_WEEK } from "../model/kinds/room.js";
import { setActionOf } from "../model/kinds.js";
import type { Actions } from "./actions.js";
import type { Scene } from "./changes.js";
import type { ClimateContext } from "./context.js";
import type { House } from "./house.js";
import type { Members } from "./members.js";
import { OVERRIDDEN } from "./overrides.js";
import { endOf, isRunning, type Plans, planOf } from "./plans.js";
import { strongestFirst, type Target } from "./target.js";
import { modeFor, within } from "./valve-values.js";
import { differences, firstDifference } from "./week.js";
import type { Zone } from "./zone.js";

type Values = { setpoint?: number; mode?: RoomMode };

/** Tells the door what a request would do to the rooms' members, and whether it would get its way at all. */
export class Foresight {
  private readonly roomOfMember = new Map<string, Zone>();

  constructor(
    private readonly context: ClimateContext,
    private readonly house: House,
    private readonly actions: Actions,
    private readonly members: Members,
  ) {
    for (const room of house.rooms.values())
      for (const { id } of [...room.valves, ...room.heaters]) this.roomOfMember.set(id, room);
  }

  consequencesOf(call: HandlerCall): Consequences | undefined {
    const { action, device = "" } = call;
    const ofMember = this.roomOfMember.get(device);
    if (ofMember) return this.ofDirectRequest(call, ofMember);
    if (this.house.presence.sources.some((source) => source.device === device))
      return this.ofPresenceSwitch(call);
    if (!this.actions.handler(action)) return undefined;
    const scene = this.actions.scene();
    const after = this.actions.plansAfter(scene, call);
    if (!after) return undefined;
    const room = this.house.rooms.get(device);
    if (action === SET_HOLIDAY) {
      // "Tomorrow" would come to mean another day while its card waited.
      const isDated = [call.params.from, call.params.until].every((text) => /^\d{4}-/.test(String(text)));
      const neededAtMs = isDated ? after.holiday.booked?.fromMs : undefined;
      return { moves: this.houseMoves(scene, after, true), neededAtMs };
    }
    if (action === CANCEL_HOLIDAY)
      return { moves: this.houseMoves(scene, after), neededAtMs: scene.plans.holiday.booked?.fromMs };
    if (!room) return { moves: this.houseMoves(scene, after) };
    if (action === SET_WEEK) {
      const neededAtMs = firstDifference(
        room.scheduleIn(scene.plans),
        room.scheduleIn(after),
        scene.now.wallMs,
      );
      return { moves: this.weekMoves(scene, after, room), neededAtMs };
    }
    const moves =
      action === room.action
        ? this.movesTo(room, call.params, room.target(scene.plans, scene.now))
        : this.houseMoves(scene, after, false, room);
    if (this.prevails(scene, call, room)) return { moves };
    const yieldsToPerson = this.prevails(scene, { ...call, terms: { ...call.terms, person: "" } }, room);
    return { moves, objection: this.objection(scene, after, room, yieldsToPerson) };
  }

  private prevails(scene: Scene, call: HandlerCall, room: Zone): boolean {
    const after = this.actions.plansAfter(scene, call) ?? scene.plans;
    if (call.action === RESUME_ROOM)
      return !planOf(after, room.id).overrides.some(({ rank }) => rank === "person");
    const { setBy, mode } = room.target(after, scene.now);
    const { params } = call;
    // A mode that the room has anyway loses nothing, and a setpoint that comes with `off` is kept for later.
    const isMoot = { mode: params.mode === mode && "setpoint" in params, setpoint: params.mode === "off" };
    return OVERRIDDEN.every((name) => !(name in params) || isMoot[name] || setBy[name]?.actionId === call.id);
  }

  private objection({ now }: Scene, plans: Plans, room: Zone, yieldsToPerson: boolean): Objection {
    const { words } = this.context;
    const target = room.target(plans, now);
    const isRanked = ["protection", "person", "override", "plan", "week", "manual"].includes(target.reason);
    const rival = isRanked ? strongestFirst(planOf(plans, room.id).overrides)[0] : undefined;
    const by = rival?.rank ?? target.reason;
    const { booked } = plans.holiday;
    const holidayEndMs = by === "holiday" && isRunning(booked, now) ? booked.untilMs : Infinity;
    const untilMs = rival && !rival.standing ? endOf(rival, now) : holidayEndMs;
    const until = untilMs < Infinity ? isoTime(untilMs) : undefined;
    const ground = { type: "outranked", room: room.id, by, source: rival?.source, until } as const;
    return { detail: words.ground(ground), ground, yieldsToPerson };
  }

  /** During frost, an open window or a hygiene run, only people and protective rules command its members. */
  private ofDirectRequest({ source, terms, params }: HandlerCall, room: Zone): Consequences | undefined {
    if (terms.protective || ["controller", "system"].includes(source.kind)) return undefined;
    const scene = this.actions.scene();
    const { reason } = room.target(scene.plans, scene.now);
    // A person's setpoint goes to the whole room, where an open window would take it straight back.
    const isGuarded =
      source.kind === "person"
        ? reason === "window" && "setpoint" in params && params.mode !== "off"
        : reason === "frost" || reason === "window" || reason === "hygiene";
    return isGuarded ? { moves: [], objection: this.objection(scene, scene.plans, room, false) } : undefined;
  }

  /** Switching a variable or a plug that stands for presence moves the rooms as `presence.set` does. */
  private ofPresenceSwitch({ device, params }: HandlerCall): Consequences | undefined {
    const { presence } = this.house;
    const scene = this.actions.scene();
    const home = params[presence.sources.find((source) => source.device === device)?.property ?? ""];
    if (typeof home !== "boolean") return undefined;
    const said = { home, by: { kind: "system", name: "presence" } } as const;
    const after = this.house.advance(
      { ...scene.plans, presence: { ...scene.plans.presence, said } },
      scene.now,
    );
    return { moves: this.houseMoves(scene, after) };
  }

  /** What values for a room ask of its members. A setback stops at the controller's bounds, and so does its move. */
  private movesTo(room: Zone, { setpoint, mode }: Values, from: Values, isSetback = false): Move[] {
    const { home } = this.context;
    const valves = room.valves.flatMap(({ id }) => home.device(id) ?? []);
    const ofValves = valves.flatMap((device): Move[] => {
      const fit = (value: number): number =>
        isSetback ? within(value, device, this.members.bounds(device)) : value;
      const ownMode = mode && modeFor(mode, device);
      const params = {
        ...(setpoint !== undefined && { setpoint: fit(setpoint) }),
        ...(ownMode && ownMode !== device.state.mode && { mode: ownMode }),
      };
      // With no mode of its own, it is switched off by its lowest setpoint.
      if (mode === "off" && !ownMode)
        params.setpoint = within(-Infinity, device, this.members.bounds(device));
      const earlier = from.setpoint === undefined ? device.state : { setpoint: fit(from.setpoint) };
      return Object.keys(params).length > 0
        ? [{ action: setActionOf(device.kind), device: device.id, params, from: earlier }]
        : [];
    });
    const on = (mode ?? "heat") === "heat" && (setpoint ?? Infinity) >= (from.setpoint ?? -Infinity);
    return [
      ...ofValves,
      ...room.heaters.map(({ id }) => ({ action: "plug.set", device: id, params: { on } })),
    ];
  }

  /**
   * The moves of every room whose target changes. A holiday to come is judged as if it began now. A tank's rest on
   * holiday is its owner's own setting, so only a request for that tank moves it.
   */
  private houseMoves({ plans, now }: Scene, after: Plans, booksHoliday = false, asked?: Zone): Move[] {
    const { booked } = after.holiday;
    const holiday = booked && booksHoliday && { ...after.holiday, booked: { ...booked, fromMs: now.wallMs } };
    const judged = holiday ? this.house.advance({ ...after, holiday }, now) : after;
    const moved = [...this.house.rooms.values()].filter(
      (zone) => zone.settings.kind === "room" || zone === asked,
    );
    return moved.flatMap((room) => {
      const [from, to]: [Target, Target] = [room.target(plans, now), room.target(judged, now)];
      if (!holiday && from.setpoint === to.setpoint && from.mode === to.mode) return [];
      const setpoint = holiday && to.reason !== "holiday" ? holiday.booked.setpoint : to.setpoint;
      return this.movesTo(room, { setpoint, mode: to.mode === from.mode ? undefined : to.mode }, from, true);
    });
  }

  /** A week is judged by its largest change, and by the lowest and highest setpoints that it brings in. */
  private weekMoves({ plans, now }: Scene, after: Plans, room: Zone): Move[] {
    const present = room.target(plans, now).setpoint;
    const changes = differences(room.scheduleIn(plans).week, room.scheduleIn(after).week).map(
      ({ from = present, to }) => ({ from, to, size: Math.abs(to - (from ?? to)) }),
    );
    const [largest] = changes.toSorted((a, b) => b.size - a.size);
    const byValue = changes.toSorted((a, b) => a.to - b.to);
    const judged = [...new Set([largest, byValue[0], byValue.at(-1)])].flatMap((change) => change ?? []);
    // A plug has no setpoint to bound, so its room's own bounds stand in.
    const isBounded = room.heaters.length > 0 && this.context.view.listedActions().includes(room.action);
    return judged.flatMap(({ from, to }) => [
      ...this.movesTo(room, { setpoint: to }, { setpoint: from }),
      ...(isBounded ? [{ action: room.action, device: room.id, params: { setpoint: to } }] : []),
    ]);
  }
}
