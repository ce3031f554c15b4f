import { isRecord, mapValues, own } from "../model/json.js";
import type { GridDraw } from "../model/kinds/definition.js";
import { KINDS, kindOfAction } from "../model/kinds.js";
import { inZone } from "../model/local-time.js";
import { GRID_CHARGE, type Policy } from "../model/policy.js";
import type { ActionRecord } from "../model/records.js";
import { moveOf, spendOf } from "../policy/caps.js";
import type { Candidate, Facts } from "../policy/facts.js";
import type { Spend } from "../store/spends.js";
import type { DoorContext } from "./context.js";
import { currentLease, earlierOf } from "./property-record.js";

const LARGEST_AMOUNT = 1e12;

/** Rounds up to whole cents, so that no amount is small enough to be free. */
function toCents(amount: number): number {
  return Math.ceil(Number((amount * 100).toPrecision(15)));
}

function gridChargeOf(
  door: DoorContext,
  { device = "", params, leaseMs }: Candidate,
  { property, value, power }: GridDraw,
  nowMs: number,
): Facts["cost"] {
  const present = mapValues(door.records.of(device), (record) => earlierOf(record)?.value);
  const settings = { ...present, ...params };
  if (settings[property] !== value) return 0;
  const paidUntilMs = Math.max(nowMs, currentLease(door.records.get(device, property))?.untilMs ?? 0);
  const untilMs = params[property] === undefined ? paidUntilMs : nowMs + (leaseMs ?? 0);
  // Extending a charge at the same power costs only the added time.
  const fromMs = present[property] === value && settings[power] === present[power] ? paidUntilMs : nowMs;
  if (untilMs <= fromMs) return 0;
  const { timeline } = door;
  const cost = door.estimateCost({
    device,
    params: settings,
    fromMs: timeline.toWall(fromMs),
    untilMs: timeline.toWall(untilMs),
  });
  return cost !== undefined && Number.isFinite(cost) ? toCents(Math.max(0, cost)) : "unknown";
}

export function costOf(
  door: DoorContext,
  request: Candidate,
  { cost }: Policy,
  nowMs: number,
): Facts["cost"] {
  if (cost === undefined) return 0;
  const kind = kindOfAction(request.action);
  const draw = kind && KINDS[kind].gridDraw;
  if (cost === GRID_CHARGE && draw) return gridChargeOf(door, request, draw, nowMs);
  const amount = cost
    .split(".")
    .reduce<unknown>((part, key) => (isRecord(part) ? own(part, key) : undefined), request.params);
  return typeof amount === "number" && amount >= 0 && amount <= LARGEST_AMOUNT
    ? toCents(amount)
    : "unreadable";
}

export function usageOf(
  { store }: DoorContext,
  { device }: Candidate,
  policy: Policy,
  nowMs: number,
): Facts["usage"] {
  return policy.caps.map((written) => {
    const cap =
      written.eachDevice && device ? { ...written, scope: `${written.scope} on ${device}` } : written;
    const total = store.spends.total(cap.scope, cap.per, nowMs);
    return { cap, spent: total[cap.unit], freesAtMs: total.freesAtMs ?? undefined };
  });
}

function moveScope({ source, device }: Candidate, property: string): string {
  return `move ${source.kind} ${device} ${property}`;
}

export function movesOf(
  { store, timeline }: DoorContext,
  request: Candidate,
  policy: Policy,
): Facts["moves"] {
  return mapValues(policy.maxMove, ({ within }, property) =>
    store.spends.since(moveScope(request, property), timeline.now() - within),
  );
}

type Share = Pick<Spend, "scope" | "count" | "hundredths">;

function sharesOf(request: Candidate, facts: Facts): Share[] {
  const { count, amount } = spendOf(request, facts);
  const capScopes = count + amount > 0 ? new Set(facts.usage.map(({ cap }) => cap.scope)) : [];
  return [
    ...[...capScopes].map((scope) => ({ scope, count, hundredths: amount })),
    ...Object.keys(facts.policy.maxMove)
      .map((property) => ({
        scope: moveScope(request, property),
        count: 0,
        hundredths: moveOf(request, facts, property),
      }))
      .filter(({ hundredths }) => hundredths !== 0),
  ];
}

/** By scope. A room's member counts once, for the first of its moves. */
function allShares(request: Candidate, facts: Facts): Share[] {
  const members = (facts.implied ?? []).filter(
    (one, index, all) => index === all.findIndex((other) => other.request.device === one.request.device),
  );
  const totals = new Map<string, Share>();
  for (const share of [{ request, facts }, ...members].flatMap((one) => sharesOf(one.request, one.facts))) {
    const { count = 0, hundredths = 0 } = totals.get(share.scope) ?? {};
    totals.set(share.scope, {
      ...share,
      count: count + share.count,
      hundredths: hundredths + share.hundredths,
    });
  }
  return [...totals.values()];
}

/** Charges a request to all its caps and `max_move` limits. Call it inside the intent's transaction. */
export function reserve(
  door: DoorContext,
  actionId: string,
  request: Candidate,
  facts: Facts,
): ActionRecord["spent"] {
  const atMs = facts.nowMs;
  const spends = allShares(request, facts);
  if (spends.length === 0) return undefined;
  const today = inZone(door.timeline.toWall(atMs), door.timeZone).toPlainDate();
  const startOf = (date: typeof today): number =>
    door.timeline.toSteady(date.toZonedDateTime(door.timeZone).epochMilliseconds);
  const ends = {
    dayEndsMs: startOf(today.add({ days: 1 })),
    monthEndsMs: startOf(today.with({ day: 1 }).add({ months: 1 })),
  };
  for (const spend of spends) door.store.spends.add({ ...spend, ...ends, atMs, actionId });
  return { atMs, scopes: spends.map(({ scope }) => scope) };
}

/** Gives back what `reserve` took. Call it inside a transaction, and only if the action certainly did not happen. */
export function refund({ store }: DoorContext, { id, spent }: ActionRecord): void {
  if (spent) for (const scope of spent.scopes) store.spends.remove(scope, spent.atMs, id);
}
