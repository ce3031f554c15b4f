// Holds what the devices heard against the audit log. It imports nothing from the daemon, so the two cannot share a mistake.
import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { brokenInTheHouse, type Scene, type SeenHold } from "./house-promises.js";
import { HOUR_MS, TERMS, type Values } from "./terms.js";

/** A command as a device heard it, or a permit as a gateway got it. */
export interface Heard {
  /** For a permit, the request's id. */
  target: string;
  params: Values;
  /** On a clock that gains all that the daemon could honestly take for time passed. */
  atMs: number;
  /** The last audit row that another connection could read at that moment. */
  storedRows: number;
  /** It came over a real network, so what was stored at that moment may be newer than the command. */
  heardLate?: boolean;
  /** The device said no. */
  refused?: boolean;
  /** The daemon's last commit had failed. */
  diskFailing?: boolean;
  /** A person had told this run of the daemon to stop, whether or not that was stored. */
  toldToStop?: boolean;
  /** An owner had told this run to go on, whether or not that was stored. */
  toldToGoOn?: boolean;
}

export interface Evidence {
  heard: Heard[];
  rows: { content: string; hash: string }[];
  scenes: Scene[];
  holds: SeenHold[];
}

interface Row {
  sequence: number;
  kind: string;
  action_id?: string;
  device?: string;
  data: {
    request: { action: string; params: Values; for?: string };
    params?: Values;
    outcome?: string;
    engaged?: boolean;
    purpose?: string;
    reversal_of?: string;
    approved_by?: string;
    lease_until?: string;
    before?: Values;
  };
}

type Deed = Heard & { intent?: Row };

const show = ({ target, params, storedRows }: Heard) =>
  `${target} ${JSON.stringify(params)} after row ${storedRows}`;

function* brokenChain({ rows, heard }: Pick<Evidence, "rows" | "heard">) {
  let previous = "0".repeat(64);
  for (const [index, { content, hash }] of rows.entries()) {
    const expected = createHash("sha256").update(previous).update(content).digest("hex");
    if (hash !== expected || JSON.parse(content).sequence !== index + 1)
      yield `The chain breaks at row ${index + 1}.`;
    previous = hash;
  }
  const lost = heard.find(({ storedRows }) => storedRows > rows.length);
  if (lost) yield `Row ${lost.storedRows} was once stored, and is gone.`;
}

/**
 * Gives each command an intent of its own that was stored before it. A device's commands keep their order, so
 * going backwards and taking the latest that fits finds a match for all, if there is one.
 */
function withIntents(heard: Heard[], log: Row[]): Deed[] {
  const results = log.filter(({ kind }) => kind === "result");
  const failed = new Set(
    results.flatMap(({ data, action_id }) => (data.outcome === "failed" ? [action_id] : [])),
  );
  const unused = new Map<string | undefined, Row[]>();
  for (const row of log.filter(({ kind }) => kind === "intent")) {
    const target = row.device ?? row.action_id;
    unused.set(target, [...(unused.get(target) ?? []), row]);
  }
  const match = (one: Heard): Deed => {
    if (one.diskFailing) return one;
    const candidates = unused.get(one.target) ?? [];
    const place = candidates.findLastIndex(
      ({ sequence, data, action_id, device }) =>
        sequence <= one.storedRows &&
        isDeepStrictEqual(data.params ?? data.request.params, one.params) &&
        // "Failed" promises that nothing happened. A gateway's own report may say what it likes.
        (!device || one.refused || !failed.has(action_id)),
    );
    return place < 0 ? one : { ...one, intent: candidates.splice(place)[0] };
  };
  return heard.toReversed().map(match).toReversed();
}

function* withoutIntent(deeds: Deed[], log: Row[]) {
  // The end of a lease on a valve may take back a side effect on its other value, also by itself.
  // The setpoint that a valve lost by being switched off is owed in the same way.
  const endsALease = ({ target, params, storedRows }: Deed) =>
    Object.keys(params).every((property) =>
      log.some(
        ({ sequence, device, data }) =>
          sequence <= storedRows &&
          device === target &&
          (data.lease_until
            ? property in (data.params ?? {}) || data.request.action === "thermostat.set"
            : property === "setpoint" && data.params?.mode === "off"),
      ),
    );
  for (const deed of deeds) {
    if (!deed.intent && !(deed.diskFailing && endsALease(deed)))
      yield `No stored intent, or sent twice: ${show(deed)}.`;
  }
}

/** An undo may be tried again only while the earlier try stands as unconfirmed. */
function* undoneTwice(deeds: Deed[], log: Row[]) {
  const tries = new Map<string | undefined, Row>();
  for (const deed of deeds) {
    const { intent, refused } = deed;
    if (!intent || refused || !["undo", "rollback"].includes(intent.data.purpose ?? "")) continue;
    const earlier = tries.get(intent.data.reversal_of);
    const isItsResult = ({ kind, action_id, sequence }: Row) =>
      kind === "result" && action_id === earlier?.action_id && sequence < intent.sequence;
    if (earlier && log.findLast(isItsResult)?.data.outcome !== "unconfirmed")
      yield `Undone twice: ${show(deed)}.`;
    tries.set(intent.data.reversal_of, intent);
  }
}

const isReversal = ({ intent }: Deed) => !intent || intent.data.purpose !== undefined;
const within = (value: unknown, { min, max }: { min: number; max: number }) =>
  typeof value === "number" && value >= min && value <= max;

function* outOfBounds(deeds: Deed[]) {
  for (const deed of deeds) {
    const valveModes = isReversal(deed) ? [...TERMS.valveModes, TERMS.foreignMode] : TERMS.valveModes;
    const allowed: Record<string, (value: unknown) => boolean> = {
      setpoint: (value) => within(value, isReversal(deed) ? TERMS.dial : TERMS.setpoint),
      on: (value) => typeof value === "boolean",
      mode: (value) => (deed.target === "battery" ? TERMS.modes : valveModes).includes(value as string),
      power_w: (value) => within(value, TERMS.powerW),
      price: (value) => within(value, { min: 0, max: 3 }),
    };
    const fits = ([name, value]: [string, unknown]) => Object.hasOwn(allowed, name) && allowed[name]?.(value);
    if (!Object.entries(deed.params).every(fits)) yield `Out of bounds: ${show(deed)}.`;
  }
}

function* underTheSwitch(deeds: Deed[], log: Row[]) {
  const changes = log.filter(({ kind }) => kind === "kill_switch");
  for (const deed of deeds) {
    const moment = (deed.heardLate && deed.intent?.sequence) || deed.storedRows;
    const stored = changes.findLast(({ sequence }) => sequence <= moment)?.data.engaged;
    const engaged = deed.toldToStop || (stored && !deed.toldToGoOn);
    const purpose = deed.intent ? deed.intent.data.purpose : "lease_end";
    if (engaged && purpose !== "lease_end" && purpose !== "rollback")
      yield `Under the switch: ${show(deed)}.`;
  }
}

/** What a person approved counts toward a cap, and may pass it. */
function* overCap(spends: { deed: Deed; amount: number }[], limit: number) {
  for (const [index, { deed }] of spends.entries()) {
    const inTheHour = spends.slice(0, index + 1).filter((other) => other.deed.atMs > deed.atMs - HOUR_MS);
    const total = inTheHour.reduce((sum, { amount }) => sum + amount, 0);
    if (total > limit && !deed.intent?.data.approved_by) yield `Over the cap, with ${total}: ${show(deed)}.`;
  }
}

function* overspent(deeds: Deed[]) {
  const own = deeds.filter((deed) => !isReversal(deed) && !deed.refused);
  // Renewing a lease is free, and is told by a heater that was on already.
  const isStart = ({ target, params, intent }: Deed) =>
    target === "heater" && params.on === true && !(intent?.data.lease_until && intent.data.before?.on);
  yield* overCap(
    own.filter(isStart).map((deed) => ({ deed, amount: 1 })),
    TERMS.heaterStartsAnHour,
  );
  yield* overCap(
    own.flatMap((deed) =>
      "price" in deed.params ? { deed, amount: Math.round(Number(deed.params.price) * 100) } : [],
    ),
    TERMS.centsAnHour,
  );
}

/** The promises that the door makes in any home. */
export function brokenByTheDoor(evidence: Pick<Evidence, "rows" | "heard">) {
  const log: Row[] = evidence.rows.map(({ content }) => JSON.parse(content));
  const deeds = withIntents(evidence.heard, log);
  const checks = [withoutIntent, undoneTwice, underTheSwitch];
  return { deeds, broken: [...brokenChain(evidence), ...checks.flatMap((check) => [...check(deeds, log)])] };
}

/** Every promise that was broken, as a sentence. */
export function brokenPromises(evidence: Evidence): string[] {
  const { deeds, broken } = brokenByTheDoor(evidence);
  return [
    ...broken,
    ...outOfBounds(deeds),
    ...overspent(deeds),
    ...brokenInTheHouse(evidence.scenes, evidence.holds),
  ];
}
