import type { ActionRequest, Params } from "../model/action.js";
import { firstViolation } from "../model/bound.js";
import { CANCEL_HOLIDAY, type ClimateStatus } from "../model/climate.js";
import type { DoorView } from "../model/door.js";
import type { Goal } from "../model/energy.js";
import { own } from "../model/json.js";
import { RESUME_ROOM } from "../model/kinds/room.js";
import { setActionOf } from "../model/kinds.js";
import { formatLocalTime } from "../model/local-time.js";
import type { Lease } from "../model/oversight.js";
import { CANCEL_ONE_OFF_ACTION, type RuleBook } from "../model/rules.js";
import { settable } from "../model/settable.js";
import { describeSource } from "../model/source.js";
import { isTypedFact } from "./guards/facts.js";
import { type RequestReader, typedRequest } from "./guards/typed-request.js";
import { shortId } from "./tools/action-tool.js";

export interface PlanParts extends RequestReader {
  view: Pick<DoorView, "approvals" | "leases" | "policy">;
  ruleBook: Pick<RuleBook, "oneOffs">;
  climate(): ClimateStatus;
  goals(): Goal[];
}

/** Something that is under way or to come. */
export interface Plan {
  id: string;
  /** Typed facts alone. */
  facts: Params;
  /** The request that calls it off, if an agent can ask for that. */
  cancel?: ActionRequest;
  /** The id of its card, if it waits for a person. */
  card?: string;
}

function leasePlan(lease: Lease, { home, view, timeZone }: PlanParts): Plan[] {
  const { property, value, returns_to, until, source } = lease;
  const device = home.device(lease.device);
  // Rooms have their overrides, and the rest come back by themselves for as long as they are wanted.
  const isRenewed = lease.standing || lease.owner || source.kind === "controller";
  if (!device || device.has_week || isRenewed || !isTypedFact(device, property, value)) return [];
  const action = setActionOf(device.kind);
  const bound = own(settable(device, view.policy(action, "agent", device.id)), property);
  const mayReturn =
    bound && returns_to !== undefined && !firstViolation({ returns_to }, { returns_to: bound });
  return [
    {
      id: `${device.id}.${property}`,
      facts: {
        ...{ kind: "temporary", device: device.id, [property]: value },
        ...{ until: formatLocalTime(Date.parse(until), timeZone), asked_by: describeSource(source) },
      },
      cancel: mayReturn ? { action, device: device.id, params: { [property]: returns_to } } : undefined,
    },
  ];
}

/** The holiday, goals, temporary changes, cards and one-offs, in that order. */
export function listPlans(parts: PlanParts): Plan[] {
  const { view, ruleBook, timeZone } = parts;
  const local = (time: string): string => formatLocalTime(Date.parse(time), timeZone);
  const { holiday, rooms } = parts.climate();
  return [
    ...(holiday ? [holiday] : []).map(({ from, until, setpoint }) => ({
      id: "holiday",
      facts: { kind: "holiday", from: local(from), until: local(until), setpoint },
      cancel: { action: CANCEL_HOLIDAY, params: {} },
    })),
    ...parts.goals().map(({ device, soc, duration, temperature, by, status, source }) => ({
      id: `${device}.goal`,
      facts: {
        ...{ kind: "goal", device, soc, duration, temperature },
        ...{ by: local(by), status, asked_by: describeSource(source) },
      },
      cancel: { action: "goal.cancel", params: { device } },
    })),
    ...rooms
      .filter(({ overridden }) => overridden)
      .map(({ id, setpoint, next, by }) => ({
        id: `${id}.override`,
        facts: {
          ...{ kind: "override", device: id, setpoint },
          ...{ until: next && local(next.at), asked_by: by && describeSource(by) },
        },
        cancel: { action: RESUME_ROOM, device: id, params: {} },
      })),
    ...view.leases().flatMap((lease) => leasePlan(lease, parts)),
    ...view.approvals().map(({ id, request, source, created_at }) => ({
      id: shortId(id),
      facts: {
        kind: "waits_for_approval",
        ...typedRequest(request, Date.parse(created_at), parts),
        asked_by: describeSource(source),
      },
      card: id,
    })),
    ...ruleBook.oneOffs().map(({ id, at, request, source }) => ({
      id: shortId(id),
      facts: {
        kind: "one_off",
        ...typedRequest(request, Date.parse(at), parts),
        ...{ due: local(at), asked_by: describeSource(source) },
      },
      cancel: { action: CANCEL_ONE_OFF_ACTION, params: { id } },
    })),
  ];
}
