import { type Activity, describeParams } from "../../model/action.js";
import type { Clock } from "../../model/clock.js";
import type { HomeView } from "../../model/device.js";
import type { DoorView } from "../../model/door.js";
import { MINUTE_MS } from "../../model/duration.js";
import type { State } from "../../model/kinds.js";
import { formatLocalTime } from "../../model/local-time.js";
import { type RuleBook, SCHEDULE_ACTION } from "../../model/rules.js";

/** All of the house that an agent can change. */
export interface EndState {
  /** By device, its writable values. */
  state: Record<string, State>;
  /** By device, the minutes that its lease has left. */
  leases: Record<string, number>;
  /** A line for each card, one-off, goal, note and undo. */
  left: string[];
}

export interface StateParts {
  home: HomeView;
  view: DoorView;
  ruleBook: RuleBook;
  clock: Clock;
  timeZone: string;
}

function traceOf({ request, params, reversal_of }: Activity): string[] {
  if (reversal_of) return [`undone ${request.device ?? request.action}`];
  return request.device || request.action === SCHEDULE_ACTION
    ? []
    : [`${request.action} ${describeParams(params)}`];
}

export function endStateOf({ home, view, ruleBook, clock, timeZone }: StateParts): EndState {
  const state = home.devices().map(({ id, state, properties }) => {
    const writable = Object.entries(state).filter(([name]) => properties[name]?.writable);
    return [id, Object.fromEntries(writable)];
  });
  const leases = view
    .leases()
    .map(({ device, until }) => [device, Math.round((Date.parse(until) - clock.now()) / MINUTE_MS)]);
  const cards = view
    .approvals()
    .map(({ request, params }) => `card ${request.device ?? request.action} ${describeParams(params)}`);
  const oneOffs = ruleBook.oneOffs().map(({ at, request: { device, params } }) => {
    return `one-off ${formatLocalTime(Date.parse(at), timeZone)} ${device} ${describeParams(params)}`;
  });
  const done = view.activity({ sourceKind: "agent", outcome: "executed", limit: 500 }).flatMap(traceOf);
  return {
    state: Object.fromEntries(state),
    leases: Object.fromEntries(leases),
    left: [...cards, ...oneOffs, ...done],
  };
}
