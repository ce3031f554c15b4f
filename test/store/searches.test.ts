import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import type { Outcome } from "../../src/model/action.js";
import type { AuditRow } from "../../src/model/audit.js";
import type { ActivityQuery } from "../../src/model/door.js";
import type { Summary } from "../../src/model/history.js";
import type { ActionRecord } from "../../src/model/records.js";
import { isRoutine, ZONE_ACTIONS } from "../../src/model/routine.js";
import { SimulatedClock } from "../../src/model/simulated-clock.js";
import type { Source } from "../../src/model/source.js";
import { openDatabase } from "../../src/store/database.js";
import { Store } from "../../src/store/store.js";

const START_MS = Date.parse("2027-01-01T00:00:00Z");
const REQUESTS = 10_000;
const DEVICES = ["lamp", "heater", "lounge", undefined];
const ACTIONS = ["plug.set", ...ZONE_ACTIONS];
const SOURCES: Source[] = [
  { kind: "rule", name: "night" },
  { kind: "planner", name: "planner" },
  { kind: "controller", name: "rooms" },
  { kind: "agent", name: "helper", role: "agent" },
  { kind: "person", name: "sam", role: "member" },
];

/** A store whose statements count the rows that each outermost search looks at. */
function countingStore() {
  const database = openDatabase(":memory:");
  const count = { rows: 0 };
  database.function("counted", () => Math.sign(++count.rows));
  const prepare = database.prepare.bind(database);
  const counting = (sql: string) =>
    sql.startsWith("SELECT") ? sql.replace("WHERE ", "WHERE counted() AND ") : sql;
  Object.assign(database, { prepare: (sql: string) => prepare(counting(sql)) });
  const store = new Store(database, { clock: new SimulatedClock(START_MS), scrub: (text) => text });
  const rowsRead = (read: () => unknown) => {
    count.rows = 0;
    read();
    return count.rows;
  };
  return { store, rowsRead };
}

/** A second apart, but for a spell in which the clock says 1970. Only the agent is ever denied. */
function fill({ audit, actions, committer }: Store) {
  const records = new Map<string, ActionRecord>();
  const decide = (record: ActionRecord) => {
    const { id, source, request, wallMs } = record;
    const row = {
      kind: "rule",
      source,
      action_id: id,
      device: request.device,
      data: { event: "skipped", note: "" },
    } as const;
    const decided = { ...record, sequence: audit.append(row, wallMs) };
    actions.put(decided);
    records.set(id, decided);
  };
  committer.commitNow(() => {
    audit.append({
      kind: "kill_switch",
      source: { kind: "person", name: "founder" },
      data: { engaged: true },
    });
    for (let n = 0; n < REQUESTS; n++) {
      const source = SOURCES[n % SOURCES.length] as Source;
      const wallMs = (n >= 7000 && n < 7010 ? 0 : START_MS) + n * 1000;
      const request = {
        action: ACTIONS[n % ACTIONS.length] as string,
        device: DEVICES[n % DEVICES.length],
        params: {},
      };
      const outcome =
        source.kind === "agent" ? "denied" : n % 7 === 0 ? "proposed" : n % 11 ? "executed" : "dry_run";
      const tier = n % 13 === 0 ? 0 : 1;
      const rest = { sequence: 0, params: {}, policy: "", reason: "ok", detail: "" } as const;
      decide({
        ...rest,
        id: `r${n}`,
        wallMs,
        source,
        request,
        outcome,
        tier,
        context: { group: `g${n >> 2}` },
      });
      const data = { property: "on", from: false, to: true, by: n === 20 ? "person" : "device" } as const;
      if (n % 2 === 0) audit.append({ kind: "outside_change", device: "lamp", data }, wallMs);
      // A card is answered long after its row was entered: by a new decision, or by a result.
      const card = records.get(`r${n - 700}`);
      if (card?.outcome !== "proposed") continue;
      if (n % 2 === 0) decide({ ...card, wallMs, outcome: "executed" });
      else actions.update(Object.assign(card, { outcome: "unconfirmed" }));
    }
  });
  return [...records.values()].sort((a, b) => b.sequence - a.sequence);
}

const { store, rowsRead } = countingStore();
let records: ActionRecord[];
let rows: AuditRow[];
beforeAll(() => {
  records = fill(store);
  const contents = store.database
    .prepare<[], string>("SELECT content FROM audit ORDER BY sequence DESC")
    .pluck();
  rows = contents.all().map((text) => JSON.parse(text));
});

const maybe = <Value>(...values: Value[]) => fc.constantFrom(undefined, undefined, ...values);
const time = fc.option(
  fc.oneof(
    fc.constant(7_005_000),
    fc.integer({ min: 0, max: REQUESTS }).map((n) => START_MS + n * 1000),
  ),
  { nil: undefined, freq: 2 },
);
const shared = {
  before: fc.option(fc.integer({ min: 1, max: 16_000 }), { nil: undefined, freq: 2 }),
  limit: fc.constantFrom(1, 32, 33, 200),
  device: maybe("lamp", "lounge", "nothing"),
  sourceKind: maybe<Source["kind"]>("rule", "planner", "agent", "gateway"),
  fromMs: time,
  toMs: time,
};
const is = (wanted: unknown, value: unknown) => wanted === undefined || wanted === value;
const isWithin = (
  { before = Infinity, fromMs = 0, toMs = Infinity }: ActivityQuery,
  sequence: number,
  atMs: number,
) => sequence < before && atMs >= fromMs && atMs < toMs;
const sequences = (items: { sequence: number }[]) => items.map(({ sequence }) => sequence);

describe("a search gives what reading every row would", () => {
  test("of requests", () => {
    const queries = fc.record({
      ...shared,
      action: maybe(...ACTIONS),
      group: maybe(undefined, undefined, "g5", "g2499"),
      outcome: maybe<Outcome>("executed", "proposed", "unconfirmed", "denied"),
      notOutcome: maybe<Outcome>("executed"),
      noRoutine: fc.boolean(),
      reads: fc.boolean(),
    });
    const agrees = (query: ActivityQuery) => {
      const fitting = records.filter(
        (one) =>
          isWithin(query, one.sequence, one.wallMs) &&
          is(query.device, one.request.device) &&
          is(query.action, one.request.action) &&
          is(query.group, one.context.group) &&
          is(query.outcome, one.outcome) &&
          is(query.sourceKind, one.source.kind) &&
          query.notOutcome !== one.outcome &&
          !(query.noRoutine && isRoutine(one)) &&
          (query.reads || one.tier > 0),
      );
      expect(sequences(store.actions.query(query))).toEqual(sequences(fitting.slice(0, query.limit)));
    };
    fc.assert(fc.property(queries, agrees), { numRuns: 400 });
    const rehearsed = records.filter(
      ({ outcome, request }) => outcome === "dry_run" && request.action === "plug.set",
    );
    expect(store.actions.rehearsedCount("plug.set")).toBe(rehearsed.length);
  });

  test("of the audit log", () => {
    const queries = fc.record({
      ...shared,
      kind: maybe<AuditRow["kind"]>("rule", "outside_change", "kill_switch"),
      sourceName: maybe("night", "founder"),
      notBy: maybe(["device"]),
    });
    const timesMs = rows.map(({ at }) => Date.parse(at));
    fc.assert(
      fc.property(queries, (query) => {
        const fitting = rows.filter(
          (row, place) =>
            isWithin(query, row.sequence, timesMs[place] as number) &&
            is(query.device, row.device) &&
            is(query.kind, row.kind) &&
            is(query.sourceKind, row.source?.kind) &&
            is(query.sourceName, row.source?.name) &&
            !(row.kind === "outside_change" && query.notBy?.includes(row.data.by)),
        );
        expect(sequences(store.audit.query(query))).toEqual(sequences(fitting.slice(0, query.limit)));
      }),
      { numRuns: 300 },
    );
  });
});

describe("a search reads a few hundred rows, of 15,000", () => {
  const early = { fromMs: START_MS + 50_000, toMs: START_MS + 55_000 };

  test.each<ActivityQuery>([
    {},
    { before: 9000 },
    { before: 9000, device: "lamp", noRoutine: true },
    { outcome: "failed" },
    { sourceKind: "rule", outcome: "denied" },
    { device: "lamp", action: "cover.set" },
    { action: "cover.set" },
    { group: "g5" },
    early,
    { fromMs: START_MS + REQUESTS * 1000 },
  ])("of requests: %j", (query) => {
    const count = rowsRead(() => store.actions.query({ ...query, limit: 20 }));
    expect(count).toBeGreaterThan(0);
    expect(count).toBeLessThan(1200);
  });

  test.each([
    { kind: "kill_switch" as const },
    { sourceName: "founder" },
    { sourceKind: "gateway" },
    { device: "lamp", sourceName: "founder" },
    { kind: "outside_change" as const, notBy: ["device"] },
    { actionId: "r5" },
    early,
    { toMs: START_MS },
  ])("of the audit log: %j", (query) => {
    expect(rowsRead(() => store.audit.query({ ...query, limit: 20 }))).toBeLessThan(1200);
  });
});

describe("a fast meter's history", () => {
  const { store } = countingStore();
  const hours = { fromMs: START_MS, toMs: START_MS + 3_000_000 };
  beforeAll(() => {
    const sample = (property: string, n: number) => ({
      device: "meter",
      property,
      atMs: START_MS + 100 * n,
      value: n % 400,
    });
    const all = Array.from({ length: 30_000 }, (_, n) => [sample("power_w", n), sample("volts", n)]).flat();
    store.committer.commitNow(() => {
      store.samples.append(all.slice(0, -100));
      store.samples.fold();
      store.samples.append(all.slice(-100));
    });
  });

  test("comes as one series, in order across its folded and recent samples", () => {
    const query = { device: "meter", fromMs: START_MS + 2_990_000, toMs: START_MS + 2_999_000 };
    const volts = store.samples.samples(query).filter(({ property }) => property === "volts");
    expect(volts).toHaveLength(90);
    expect(store.samples.samples({ ...query, property: "volts" })).toEqual(volts);
    expect(store.samples.samples({ ...query, property: "volts", limit: 70 })).toEqual(volts.slice(0, 70));
  });

  test("comes by steps, each with its last sample", () => {
    const query = { device: "meter", ...hours, stepMs: 60_000 };
    const all = store.samples.samples(query);
    const expected = Array.from({ length: 50 }, (_, step) => [
      START_MS + step * 60_000 + 59_900,
      (step * 600 + 599) % 400,
    ]);
    for (const name of ["power_w", "volts"])
      expect(all.filter(({ property }) => property === name).map(({ atMs, value }) => [atMs, value])).toEqual(
        expected,
      );
    expect(store.samples.samples({ ...query, limit: 10 })).toEqual(all.slice(0, 10));
    expect(store.samples.samples({ ...query, property: "volts", toMs: START_MS + 250 })).toMatchObject([
      { value: 2 },
    ]);
  });

  test("is summed up a piece at a time", () => {
    const pieces: Summary[] = [];
    for (let fromMs = hours.fromMs; fromMs < hours.toMs; fromMs = pieces.at(-1)?.untilMs ?? Infinity)
      pieces.push(store.samples.summary("meter", "power_w", { fromMs, untilMs: hours.toMs }));
    expect(pieces).toHaveLength(15);
    expect(pieces[0]?.numbers).toMatchObject({
      least: { value: 0, atMs: START_MS },
      most: { value: 399, atMs: START_MS + 39_900 },
    });
    expect(pieces.reduce((sum, { numbers }) => sum + Number(numbers?.area), 0)).toBe(199.5 * 3_000_000);
  });
});
