import { z } from "zod";
import { caller, factors, pairing, proof, tokenName, tokenSummary, webAuthnJson } from "./access.js";
import { type Activity, actionRequest, activity, outcome, result, tier, undoPreview } from "./action.js";
import {
  type AgentProgress,
  agentMessage,
  agentStatus,
  conversation,
  conversationSummary,
  note,
  turn,
} from "./agent.js";
import { allowance, offer } from "./allowance.js";
import { auditRow, type OutsideChange, outsideChange } from "./audit.js";
import { type ClimateStatus, climateStatus } from "./climate.js";
import type { Command } from "./command.js";
import { type Device, device } from "./device.js";
import { energyPlan, energySavings, savingsQuery } from "./energy.js";
import type { CallFault } from "./errors.js";
import type { HouseEvents } from "./events.js";
import { property, state, value } from "./kinds.js";
import { channelStatus, type Notice, noticeEvent } from "./notice.js";
import {
  approval,
  clockState,
  hold,
  killState,
  lease,
  pauseState,
  plan,
  rehearsal,
  seenStep,
  standing,
} from "./oversight.js";
import { explanation, oneOff, ruleExplanation, ruleStatus } from "./rules.js";
import {
  deviceChoice,
  deviceSearch,
  heatSourceChoice,
  revision,
  roomChoice,
  setupStatus,
  tariffChoice,
} from "./setup.js";
import { role, source } from "./source.js";
import { weatherReport } from "./weather-facts.js";
import { reportQuery, weeklyReport } from "./weekly-report.js";

// The daemon's own calls, by JSON-RPC method. The app and the command line take their types from here.

const nothing = z.strictObject({});
const byId = z.strictObject({ id: z.string().min(1).max(128) });
const id = z.string().min(1).max(256);
const secret = z.string().max(256);
const time = z.iso.datetime({ offset: true, error: "must be a time such as 2027-01-14T21:45:00Z" });
const force = z.boolean().optional().describe("Undo even if the value has changed since");
const undoIds = z.array(id).min(1).max(1000);
const claim = z.strictObject({ device: id, property: id.optional() });

const engagement = z.strictObject({
  reason: z.string().max(2000).optional(),
  rollback: z
    .union([z.boolean(), z.array(id).max(1000)])
    .optional()
    .describe("Also take back what ran by itself within its undo window, or just these actions"),
});

const page = z.strictObject({
  before: z.int().positive().optional().describe("The `next` of the page before"),
  limit: z.int().min(1).max(1000).default(100),
  device: id.optional(),
  source_kind: source.shape.kind.optional(),
  from: time.optional(),
  to: time.optional(),
});
const next = z.number().optional().describe("Left out on the last page");

/** What the caller may set on one device: its own limits, narrowed by the caller's policy. */
export const control = z.object({
  action: z.string(),
  /** An unlisted action counts as tier 3. */
  tier,
  step_up: z.boolean(),
  /** The longest lease. Left out for an unlisted action. */
  max_for_ms: z.number().optional(),
  /** A property that is left out cannot be set. */
  params: z.record(
    z.string(),
    property.extend({ enum: z.array(value).optional().describe("The only values that pass") }),
  ),
});
export type Control = z.infer<typeof control>;

export const snapshot = z.object({
  me: caller.extend({ factors }),
  clock: clockState,
  timezone: z.string(),
  temperature_unit: z.enum(["celsius", "fahrenheit"]),
  /** Left out where the config names none. */
  currency: z.string().optional(),
  public_url: z.string().optional(),
  /** The one origin on which passkeys work, if there is one. */
  passkey_origin: z.string().optional(),
  kill_switch: killState,
  agent_pause: pauseState,
  /** The rooms, the holiday, who is home and the heat source. */
  climate: climateStatus,
  devices: z.array(device),
  /** By device. Empty for a viewer. */
  controls: z.record(z.string(), control),
  holds: z.array(hold),
  leases: z.array(lease),
  approvals: z.array(approval),
  /** The newest 50, or fewer if they are large, without the room controller's. Newest first. */
  activity: z.array(activity),
  rehearsals: z.array(rehearsal),
  standings: z.array(standing),
  /** Where notices and the heartbeat go. Empty for a program. */
  channels: z.array(channelStatus),
});
export type Snapshot = z.infer<typeof snapshot>;

const pushState = z.object({
  public_key: z.string().describe("The `applicationServerKey` to subscribe with"),
  endpoint: z.string().optional().describe("Left out if this token has no subscription"),
  events: z.array(noticeEvent),
});

function call<Input extends z.ZodType, Output extends z.ZodType>(
  input: Input,
  output: Output,
): { input: Input; output: Output } {
  return { input, output };
}

export const calls = {
  /** A socket's first call. */
  auth: call(z.strictObject({ token: secret }), caller),
  "home.snapshot": call(nothing, snapshot),
  "daemon.status": call(
    nothing,
    z.object({
      version: z.string(),
      url: z.string().describe("Where a person opens the app"),
      started_at: z.string(),
      fault: z.string().optional().describe("Why requests cannot be taken, if they cannot"),
      files: z
        .array(z.string())
        .optional()
        .describe("What is wrong with the home's files, and what runs in their place"),
    }),
  ),
  "device.list": call(nothing, z.object({ devices: z.array(device) })),
  "device.history": call(
    z.strictObject({
      device: id,
      property: id.optional(),
      from: time.optional(),
      to: time.optional(),
      step_s: z
        .int()
        .positive()
        .max(31_622_400)
        .optional()
        .describe("Only the last sample of each value in each so many seconds"),
    }),
    z.object({
      from: z.string().describe("By default a day before `to`"),
      to: z.string(),
      initial: state.describe("The values that stood at `from`"),
      samples: z.array(
        z.object({
          at: z.string(),
          property: z.string(),
          value: value.nullable().describe("Null: it became unknown"),
        }),
      ),
      next: z.string().optional().describe("If there are more samples, the `from` to ask for them with"),
    }),
  ),

  "action.submit": call(actionRequest, result),
  "action.get": call(z.strictObject({ id }), result),
  "action.undo": call(z.strictObject({ id, force }), result),
  "action.run": call(z.strictObject({ id }), result),
  "group.undo": call(z.strictObject({ group: id, force }), z.object({ results: z.array(result) })),
  "undo.preview": call(z.strictObject({ ids: undoIds }), z.object({ previews: z.array(undoPreview) })),
  "undo.many": call(
    z.strictObject({
      ids: undoIds,
      force,
      hold: z.boolean().optional().describe("False: leave the holds as they were before a person's change"),
    }),
    z.object({ results: z.array(result) }),
  ),
  "activity.list": call(
    page.extend({
      action: id.optional(),
      group: id.optional(),
      outcome: outcome.optional(),
      no_routine: z
        .boolean()
        .optional()
        .describe("Leave out the room controller's commands, and the plan's moves of rooms and tanks"),
      reads: z.boolean().optional().describe("Include reads"),
      outside: z
        .boolean()
        .optional()
        .describe("Include the changes that were made at a device or by another system"),
    }),
    z.object({ activity: z.array(activity), outside: z.array(outsideChange).optional(), next }),
  ),
  "audit.query": call(
    page.extend({ kind: id.optional(), action_id: id.optional(), source_name: id.optional() }),
    z.object({ rows: z.array(auditRow), next }),
  ),

  "approval.list": call(nothing, z.object({ approvals: z.array(approval), plans: z.array(plan) })),
  "approval.approve": call(
    proof.extend({ id, revision: z.int().optional().describe("Of the card that the person saw") }),
    result,
  ),
  "approval.reject": call(proof.pick({ code: true }).extend({ id }), result),
  "approval.approve_plan": call(
    z.strictObject({ id, steps: z.array(seenStep).min(1).describe("The cards that the person saw") }),
    z.object({ results: z.array(result) }),
  ),
  "approval.reject_plan": call(z.strictObject({ id }), z.object({ results: z.array(result) })),

  "kill.get": call(nothing, killState),
  "pause.get": call(nothing, pauseState),
  "pause.set": call(z.strictObject({ paused: z.boolean() }), pauseState),
  "kill.set": call(engagement.extend({ engaged: z.boolean() }), killState),
  "kill.engage": call(engagement, killState),
  "kill.release": call(nothing, killState),

  "hold.list": call(nothing, z.object({ holds: z.array(hold) })),
  "hold.end": call(claim, nothing),
  "lease.list": call(nothing, z.object({ leases: z.array(lease) })),
  "lease.end": call(claim, nothing),
  "rehearsal.list": call(nothing, z.object({ rehearsals: z.array(rehearsal) })),
  "rehearsal.end": call(z.strictObject({ action: id }), nothing),
  "standing.list": call(nothing, z.object({ standings: z.array(standing) })),
  "standing.restore": call(z.strictObject({ id }), nothing),
  "offer.list": call(nothing, z.object({ offers: z.array(offer) })),
  "offer.accept": call(byId, allowance),
  "offer.decline": call(byId, nothing),
  "allowance.list": call(nothing, z.object({ allowances: z.array(allowance) })),
  "allowance.end": call(byId, nothing),
  "clock.get": call(nothing, clockState),
  "clock.accept": call(nothing, clockState),

  "token.list": call(nothing, z.object({ tokens: z.array(tokenSummary) })),
  "token.revoke": call(z.strictObject({ name: id }), nothing),
  /** Creates a pairing link. With a second factor, the new device may enrol a passkey as it pairs. */
  "pairing.create": call(
    proof.extend({ name: tokenName, role: role.extract(["owner", "member", "viewer"]) }),
    pairing.extend({ qr: z.array(z.string()).describe("The URL's QR code, in rows of 1 (dark) and 0") }),
  ),
  /** `POST /pair`, with no token. */
  "pairing.redeem": call(
    z.strictObject({ code: secret }),
    caller.extend({
      token: z.string(),
      ticket: z.string().optional().describe("Lets this token enrol one passkey within 15 minutes"),
    }),
  ),
  /** Without `approval_id`, the answer is good for `pairing.create` or `passkey.begin`. */
  "passkey.challenge": call(z.strictObject({ approval_id: id.optional() }), webAuthnJson),
  "passkey.begin": call(proof.extend({ ticket: secret.optional() }), webAuthnJson),
  "passkey.finish": call(z.strictObject({ credential: webAuthnJson }), factors),

  "push.get": call(nothing, pushState),
  "push.subscribe": call(
    z.strictObject({
      /** As `PushSubscription.toJSON()` gives it. */
      subscription: z.object({
        endpoint: z.url().max(2048),
        keys: z.object({ p256dh: secret, auth: secret }),
      }),
      events: z.array(noticeEvent).max(100).optional().describe("By default all but action"),
    }),
    pushState,
  ),
  "push.unsubscribe": call(nothing, nothing),
  "notices.test": call(nothing, z.object({ channels: z.array(channelStatus) })),
  /** `POST /buttons`, with no token. */
  "button.press": call(z.strictObject({ secret }), result),

  "agent.status": call(nothing, agentStatus),
  "agent.send": call(agentMessage, turn),
  "agent.cancel": call(nothing, z.object({ cancelled: z.number() })),
  "agent.conversations": call(nothing, z.object({ conversations: z.array(conversationSummary) })),
  "agent.conversation": call(byId, conversation),
  "agent.forget": call(byId, nothing),
  "agent.notes": call(nothing, z.object({ notes: z.array(note) })),
  "agent.forget_note": call(byId, nothing),
  "report.weekly": call(reportQuery, weeklyReport),

  "energy.plan": call(nothing, energyPlan),
  "energy.savings": call(savingsQuery, energySavings),

  "weather.get": call(nothing, weatherReport),

  "rooms.list": call(nothing, climateStatus),

  "setup.get": call(nothing, setupStatus),
  "setup.search": call(
    z.strictObject({ mdns: z.boolean().optional().describe("Also ask the network for Shelly devices") }),
    deviceSearch,
  ),
  "setup.add_devices": call(z.strictObject({ devices: z.array(deviceChoice).min(1).max(500) }), nothing),
  "setup.add_room": call(roomChoice, byId),
  "setup.change_room": call(roomChoice.extend({ ...byId.shape, revision }), nothing),
  "setup.remove_room": call(byId.extend({ revision }), nothing),
  "setup.set_heat_source": call(
    z.strictObject({ choice: heatSourceChoice.optional().describe("Left out, there is none"), revision }),
    nothing,
  ),
  "setup.set_tariff": call(tariffChoice.extend({ revision }), nothing),
  "setup.load": call(nothing, nothing),

  "rules.list": call(nothing, z.object({ rules: z.array(ruleStatus) })),
  "rules.why": call(byId, ruleExplanation),
  "rules.pause": call(byId, ruleStatus),
  "rules.resume": call(byId, ruleStatus),
  "one_offs.list": call(nothing, z.object({ one_offs: z.array(oneOff) })),
  "one_offs.cancel": call(byId, z.object({})),
  "device.why": call(
    byId.extend({
      at: z.string().max(64).optional().describe("A local or ISO time. Left out, now"),
    }),
    explanation,
  ),
};

export type Method = keyof typeof calls;
export type Calls = {
  [Name in Method]: {
    params: z.input<(typeof calls)[Name]["input"]>;
    result: z.output<(typeof calls)[Name]["output"]>;
  };
};

export type ParamsOf<Name extends Method> = Calls[Name]["params"];
export type ResultOf<Name extends Method> = Calls[Name]["result"];

type CommandOf<Name extends Method> = Command<(typeof calls)[Name]["input"], (typeof calls)[Name]["output"]>;

/** Gives one of the calls above its route, roles and body. */
export function implement<Name extends Method>(
  name: Name,
  command: Omit<CommandOf<Name>, "name" | "input" | "output">,
): Command {
  return { name, ...calls[name], ...command };
}

/** The notifications that an open socket receives, by method. */
export interface Notifications {
  "device.updated": Device;
  "action.started": Activity;
  "action.updated": Activity;
  "outside.changed": OutsideChange;
  "approval.updated": HouseEvents["approval.updated"];
  "kill.changed": HouseEvents["kill.changed"];
  "pause.changed": HouseEvents["pause.changed"];
  "claims.changed": HouseEvents["claims.changed"];
  "clock.changed": HouseEvents["clock.changed"];
  /** Controls, rehearsals, standings, offers, allowances, tokens or second factors have changed. Call `home.snapshot` again. */
  "snapshot.stale": Record<string, never>;
  notice: Pick<Notice, "event" | "title" | "message">;
  "agent.progress": AgentProgress;
  "agent.updated": Record<string, never>;
  "energy.updated": Record<string, never>;
  "rooms.updated": ClimateStatus;
  "rules.updated": Record<string, never>;
  "setup.updated": Record<string, never>;
}

/** The body of an HTTP error (RFC 9457), and the `data` of a JSON-RPC error. */
export interface Problem {
  title: string;
  status: number;
  detail: string;
  fault: CallFault | "too_large" | "wrong_method" | "internal";
  retry_after_s?: number;
}

/** The code with which the daemon closes a socket whose token is wrong or has been revoked. */
export const CLOSE_UNAUTHORIZED = 4401;
/** The code with which it closes every socket as a new config takes over: WebSocket's "service restart". */
export const CLOSE_RELOADING = 1012;

/** What the app's service worker gets in a push. */
export interface PushMessage extends Pick<Notice, "event" | "title" | "message"> {
  /** A newer notice with the same tag replaces the older. */
  tag: string;
  /** Where a tap leads, relative to the app. */
  url: string;
  /** Pressed with `button.press`. */
  button?: { label: "Undo" | "Reject"; secret: string };
}
