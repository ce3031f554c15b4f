import type { Params } from "../../model/action.js";
import type { Verdict } from "../../model/door.js";
import { DAY_MS, MINUTE_MS, parseDuration } from "../../model/duration.js";
import type { Goal, GoalKind } from "../../model/energy.js";
import type { ActionHandler, HandlerCall, HandlerOutcome, LaterStep } from "../../model/handler.js";
import { type Kind, roundToDevice, setActionOf } from "../../model/kinds.js";
import { MOMENT_FORMS, parseMoment } from "../../model/moment.js";
import type { Policy } from "../../model/policy.js";
import { PLANNER, type Source } from "../../model/source.js";
import type { PlannerContext } from "../context.js";
import type { Planner } from "../planner.js";
import { chargeFor } from "./charge.js";
import { type Aim, type StoredGoal, sourceOfGoal } from "./goal.js";

const FURTHEST_DAYS = 7;
/** Long enough for a plan on a slow machine, since the answer names the goal's cost. */
const TIMEOUT_MS = 2 * MINUTE_MS;

const GOAL_DEVICES: Readonly<Record<GoalKind, readonly Kind[]>> = {
  battery: ["battery"],
  plug: ["plug"],
  room: ["room", "thermostat"],
};

type AskedGoal = Aim & { device: string; byMs: number };

/** The handlers of `goal.battery`, `goal.plug`, `goal.room` and `goal.cancel`. */
export class GoalActions {
  constructor(
    private readonly context: PlannerContext,
    private readonly planner: Pick<Planner, "goals" | "words" | "changeGoal" | "market">,
  ) {}

  setter(kind: GoalKind): ActionHandler {
    const deviceOf = (params: Params): string =>
      String(params.device ?? this.context.settings.battery?.device);
    return {
      timeoutMs: TIMEOUT_MS,
      check: (params, _device, askedAtMs) => {
        const asked = this.read(kind, params, askedAtMs);
        return typeof asked === "string" ? asked : undefined;
      },
      subject: (params) => `goal ${deviceOf(params)}`,
      later: kind === "battery" ? (call) => this.charge(call) : undefined,
      run: (call) => this.set(kind, call),
      undo: this.undo(deviceOf, (call) => call.id),
    };
  }

  canceller(): ActionHandler {
    return {
      timeoutMs: TIMEOUT_MS,
      check: ({ device }) =>
        typeof device === "string" ? undefined : "device must name the device whose goal ends.",
      subject: ({ device }) => `goal ${device}`,
      run: async (call) => {
        const goal = this.planner.goals.get(String(call.params.device));
        if (!goal) return { status: "refused", detail: "That device has no goal." };
        const detail = this.beyondReach(goal, call);
        if (detail) return { status: "refused", detail };
        await this.planner.changeGoal(goal.device, undefined);
        return {
          status: "done",
          detail: `The goal for ${this.context.words.device(goal.device)} is cancelled.`,
        };
      },
      undo: this.undo(
        ({ device }) => String(device),
        () => undefined,
      ),
    };
  }

  /** `leaves` gives the id of the request whose goal stands after a call. */
  private undo(
    deviceOf: (params: Params) => string,
    leaves: (call: HandlerCall) => string | undefined,
  ): ActionHandler["undo"] {
    const { goals } = this.planner;
    return {
      capture: ({ params }) => ({ device: deviceOf(params), goal: goals.get(deviceOf(params)) ?? null }),
      conflicts: (call) => goals.get(deviceOf(call.params))?.actionId !== leaves(call),
      restore: async ({ params }) => {
        await this.planner.changeGoal(String(params.device), (params.goal as StoredGoal | null) ?? undefined);
        return { status: "done" };
      },
    };
  }

  private async set(kind: GoalKind, call: HandlerCall): Promise<HandlerOutcome> {
    const { id, source, params, askedAtMs } = call;
    const asked = this.read(kind, params, askedAtMs);
    if (typeof asked === "string") return { status: "refused", detail: asked };
    const detail =
      this.beyondReach(asked, call) ??
      this.outOfBounds(asked, source) ??
      this.outOfBounds(asked, PLANNER, source);
    if (detail) return { status: "refused", detail };
    const stored: StoredGoal = {
      ...asked,
      setAtMs: this.context.clock.now(),
      source,
      tokenId: source.role && this.context.tokens.idOf(source.name),
      approved: this.isApproved(call),
      actionId: id,
    };
    const warning = this.warning(stored);
    const goal = await this.planner.changeGoal(asked.device, stored);
    return { status: "done", detail: goal && `${this.account(goal)}${warning}`, data: goal };
  }

  /** What an agent's battery goal would buy in that agent's name. */
  private charge({ source, params, askedAtMs }: HandlerCall): LaterStep | undefined {
    const { clock, home, settings } = this.context;
    const asked = this.read("battery", params, askedAtMs);
    if (source.kind !== "agent" || typeof asked === "string" || asked.kind !== "battery" || !settings.battery)
      return undefined;
    return chargeFor(
      settings.battery,
      asked.soc - Number(home.device(asked.device)?.state.soc ?? 0),
      { fromMs: clock.now(), untilMs: asked.byMs },
      (timeMs) => this.planner.market.import.at(timeMs),
    );
  }

  /** The goal that is asked for, or a sentence on what is wrong with it. */
  private read(kind: GoalKind, params: Params, askedAtMs = this.context.clock.now()): AskedGoal | string {
    const { clock, timeZone, home, settings } = this.context;
    const device = home.device(String(params.device ?? settings.battery?.device));
    if (kind === "battery" && (!device || device.id !== settings.battery?.device))
      return "The planner has no such battery.";
    if (!device || !GOAL_DEVICES[kind].includes(device.kind))
      return `device must name a ${GOAL_DEVICES[kind].join(" or a ")}.`;
    const byMs = typeof params.by === "string" ? parseMoment(params.by, askedAtMs, timeZone) : undefined;
    if (byMs === undefined) return `by must be a time such as ${MOMENT_FORMS}.`;
    const leftMs = byMs - clock.now();
    if (leftMs <= 0) return `by is ${this.planner.words.moment(byMs)}, which has passed.`;
    if (leftMs > FURTHEST_DAYS * DAY_MS) return `by is more than ${FURTHEST_DAYS} days away.`;

    const { soc, temperature, duration } = params;
    const base = { device: device.id, byMs };
    if (kind === "battery") {
      return typeof soc === "number" && soc >= 0 && soc <= 100
        ? { ...base, kind, soc }
        : "soc must be a number from 0 to 100.";
    }
    if (kind === "room") {
      if (typeof temperature !== "number") return "temperature must be a number, in °C.";
      return { ...base, kind, temperature: roundToDevice(temperature, device.properties.setpoint ?? {}) };
    }
    const durationMs = typeof duration === "string" ? parseDuration(duration) : undefined;
    if (durationMs === undefined || durationMs < MINUTE_MS)
      return "duration must be a minute or more, such as 3h or 90m.";
    return durationMs > leftMs
      ? `duration ${duration} does not fit before ${this.planner.words.moment(byMs)}.`
      : { ...base, kind, durationMs };
  }

  /** A goal is no way round a policy: the commands that it leads to must be within a source's bounds. */
  private outOfBounds(asked: AskedGoal, source: Source, asker = source): string | undefined {
    const { device } = asked;
    if (asked.kind === "battery") {
      // Its power is chosen later, within the bounds.
      const modes = this.policyOf(asked, source)?.params.mode?.enum;
      if (modes?.includes("charge") ?? true) return undefined;
      return `The policy does not let ${this.context.words.source(source)} charge ${this.context.words.device(device)}.`;
    }
    const verdict = this.preview(asked, source);
    if (verdict.reason !== "bounds") return undefined;
    // An agent asks again in °C and by id, so it gets the door's own sentence.
    return verdict.ground && asker.kind !== "agent"
      ? this.context.words.ground(verdict.ground)
      : verdict.detail;
  }

  /** Whoever needs approval to command a device needs it for that device's goals too. */
  private beyondReach(asked: AskedGoal, call: HandlerCall): string | undefined {
    // A room also takes on the tier of its members.
    const asks =
      (this.policyOf(asked, call.source)?.tier ?? 3) === 3 ||
      this.preview(asked, call.source).reason === "tier";
    if (!asks || this.isApproved(call)) return undefined;
    const who = this.context.words.source(call.source);
    return `The policy does not let ${who} command ${this.context.words.device(asked.device)} without approval, so its goals are out of reach too.`;
  }

  /** A goal is kept though its steps would be stopped today, since that can pass. Whoever sets it must know. */
  private warning(goal: StoredGoal): string {
    const { outcome, ground } = this.preview(goal, sourceOfGoal(goal));
    if (outcome === "dry_run")
      return " But its steps are still being rehearsed, so none is sent. An owner can end the rehearsal in the app.";
    return ground?.type === "max_move"
      ? ` But as things stand its step would be stopped. ${this.context.words.ground(ground)}`
      : "";
  }

  /** What the door would say now to a step of the goal. */
  private preview(asked: AskedGoal, source: Source): Verdict {
    const params =
      asked.kind === "room"
        ? { setpoint: asked.temperature }
        : { plug: { on: true }, battery: { mode: "charge" } }[asked.kind];
    const request = { action: this.actionOf(asked), device: asked.device, params, for: "1m" };
    return this.context.previewFor(source)(request);
  }

  private actionOf({ kind, device }: AskedGoal): string {
    return setActionOf(this.context.home.device(device)?.kind ?? kind);
  }

  private policyOf(asked: AskedGoal, source: Source): Policy | undefined {
    if (source.kind === "system") return undefined;
    return this.context.view.policy(this.actionOf(asked), source.kind, asked.device);
  }

  private isApproved({ id }: HandlerCall): boolean {
    return this.context.view.action(id)?.approved_by !== undefined;
  }

  private account({ summary, status, extra_cost }: Goal): string {
    const cost =
      extra_cost === undefined
        ? "Its cost is not known."
        : `It adds about ${this.planner.words.amount(extra_cost)} to the bill.`;
    const sentences = {
      planned: cost,
      waiting_for_prices: "The prices until then are not out yet. It is kept, and planned when they come.",
      out_of_reach: `It cannot be met in full as things stand. ${cost}`,
      met: "It was met.",
      missed: "It was missed.",
    };
    return `Goal: ${summary}. ${sentences[status]}`;
  }
}
