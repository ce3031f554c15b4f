import type { Activity, Params } from "../model/action.js";
import type { Audit, AuditRow } from "../model/audit.js";
import type { RoomExplanation } from "../model/climate.js";
import { type Clock, isoTime } from "../model/clock.js";
import type { Device } from "../model/device.js";
import { type DoorView, MAX_READ_BYTES } from "../model/door.js";
import { DAY_MS } from "../model/duration.js";
import { CallError } from "../model/errors.js";
import { AVAILABLE, type History, type Sample } from "../model/history.js";
import { own } from "../model/json.js";
import { RESUME_ROOM, SET_WEEK, type TargetReason } from "../model/kinds/room.js";
import { formatLocalTime } from "../model/local-time.js";
import { parseMoment } from "../model/moment.js";
import type { Explanation } from "../model/rules.js";
import { findFirst } from "../model/sequences.js";
import { didYouMean } from "../model/suggest.js";
import { capitalise, outsideWords } from "../model/words/names.js";
import type { PeopleWords } from "../model/words/people.js";
import { REASONS } from "../model/words/verdicts.js";

/** How far back it looks for what set a value, and for what was stopped. */
const MAX_REQUESTS = 500;
const MAX_STOPPED_REQUESTS = 100;
const MAX_STOPPED = 8;

export interface Records {
  clock: Pick<Clock, "now">;
  timeZone: string;
  words: PeopleWords;
  devices: readonly Device[];
  view: Pick<DoorView, "activity" | "eachActivity">;
  audit: Pick<Audit, "query" | "each">;
  history: Pick<History, "latestAt">;
  /** What only a running daemon knows, and only of the present. */
  live?: {
    room(id: string): RoomExplanation | undefined;
    /** A sentence for each rule that was due to set the device, and did not run. */
    skips(id: string): string[];
  };
}

type Cause = Explanation["values"][number];
type Findings = Pick<Explanation, "values" | "room" | "sentences">;

/** By its id, or by its name in any letter case. */
export function deviceCalled(devices: readonly Device[], name: string): Device | undefined {
  return (
    devices.find(({ id }) => id === name) ??
    devices.find((one) => one.name.toLowerCase() === name.toLowerCase())
  );
}

/** Says who set a device's values, and what was stopped in the day before. */
export function explain(records: Records, name: string, at?: string): Explanation {
  const { clock, timeZone, devices } = records;
  const device = deviceCalled(devices, name);
  if (!device) {
    const ids = devices.map(({ id }) => id);
    throw new CallError("not_found", `There is no such device.${didYouMean(name, ids)}`);
  }
  const atMs = at === undefined ? clock.now() : parseMoment(at, clock.now(), timeZone, "latest");
  if (atMs === undefined) {
    throw new CallError(
      "invalid",
      'The time must be such as "07:30", "yesterday 22:00" or "2027-01-14 07:30".',
    );
  }
  if (atMs > clock.now())
    throw new CallError("invalid", `${formatLocalTime(atMs, timeZone)} has not come yet.`);
  return new Inquiry(
    at === undefined ? records : { ...records, live: undefined },
    device,
    atMs,
  ).explanation();
}

class Inquiry {
  /** Those that were not executed, newest first. */
  private readonly requests: Activity[];

  constructor(
    private readonly records: Records,
    private readonly device: Device,
    private readonly atMs: number,
  ) {
    this.requests = records.view.activity({
      device: device.id,
      toMs: atMs + 1,
      fromMs: atMs - DAY_MS,
      notOutcome: "executed",
      limit: MAX_STOPPED_REQUESTS,
      maxBytes: MAX_READ_BYTES,
    });
  }

  explanation(): Explanation {
    const { id, has_week } = this.device;
    const { words, live } = this.records;
    const { sentences: told, ...causes } = has_week ? this.ofRoom() : this.ofValues();
    const sentences = [...told, ...this.stopped(), ...(live?.skips(id) ?? [])];
    return {
      device: id,
      at: isoTime(this.atMs),
      ...causes,
      sentences:
        sentences.length > 0
          ? sentences
          : [`Nothing had been recorded of ${words.device(id)} by ${this.time(this.atMs)}.`],
    };
  }

  /** A room's target comes from its week and its plans, so the last request for it says little. */
  private ofRoom(): Findings {
    const { id } = this.device;
    const { words, history, live } = this.records;
    const present = live?.room(id);
    if (present) {
      const { sentences, ...room } = present;
      return { values: [], room, sentences };
    }
    const samples = history.latestAt(id, this.atMs);
    const [setpoint, mode, reason] = ["setpoint", "mode", "reason"].map(
      (name) => samples.find(({ property }) => property === name)?.value ?? undefined,
    );
    if (reason === undefined) return { values: [], sentences: [] };
    const set = this.lastExecuted(({ params }) =>
      reason === "off" ? params.mode === mode : params.setpoint === setpoint,
    );
    const isAsked = ["off", "protection", "person", "override"].includes(String(reason));
    const target = words.state(id, mode === "off" || setpoint === undefined ? { mode } : { setpoint, mode });
    const told = [
      `${target} (${words.targetReason(reason as TargetReason)}).`,
      isAsked && set && this.describeSet(set),
    ];
    return { values: [], sentences: [told.filter(Boolean).join(" "), ...this.readings(samples)] };
  }

  private ofValues(): Findings {
    const { id, properties } = this.device;
    const { words } = this.records;
    const samples = this.records.history.latestAt(id, this.atMs);
    const writable = Object.keys(properties).filter(
      (name) => properties[name]?.writable && !properties[name].internal,
    );
    const causes = writable.flatMap(
      (name) =>
        this.causeOf(
          name,
          samples.find(({ property }) => property === name),
        ) ?? [],
    );
    const gone = samples.find(({ property, value }) => property === AVAILABLE && value === false);
    const sentences = [
      ...(gone ? [`${words.device(id)} had been unavailable since ${this.time(gone.atMs)}.`] : []),
      ...causes.map(({ sentence }) => sentence),
      ...this.readings(samples),
      ...samples
        .filter(
          ({ property, value }) => value === null && !causes.some(({ cause }) => cause.property === property),
        )
        .map(
          ({ property, atMs }) =>
            `Its ${words.property(id, property)} had been unknown since ${this.time(atMs)}.`,
        ),
    ];
    return { values: causes.map(({ cause }) => cause), sentences };
  }

  private lastExecuted(fits: (request: Activity) => boolean): Activity | undefined {
    const query = { device: this.device.id, toMs: this.atMs + 1, maxBytes: MAX_READ_BYTES };
    return findFirst(this.records.view.eachActivity({ ...query, outcome: "executed" }), fits, MAX_REQUESTS);
  }

  private causeOf(
    property: string,
    sample: Sample | undefined,
  ): { cause: Cause; sentence: string } | undefined {
    const { audit, words } = this.records;
    const set = this.lastExecuted(({ params }) => Object.hasOwn(params, property));
    const outside = findFirst(
      audit.each({
        kind: "outside_change",
        device: this.device.id,
        toMs: this.atMs + 1,
        after: set?.sequence,
      }),
      ({ data }) => data.property === property,
      MAX_REQUESTS,
    );
    const stated = (value: unknown): string => words.state(this.device.id, { [property]: value });

    // History is written in batches and can lag, so a newer audit row overrules an unknown sample.
    const changedAtMs = Math.max(...[set, outside].map((one) => (one ? Date.parse(one.at) : 0)));
    if (sample?.value === null && sample.atMs >= changedAtMs) return undefined;
    if (outside && outside.sequence > (set?.sequence ?? 0)) {
      const value = outside.data.to;
      const sentence = `${stated(value)}. ${describeOutside(outside, this.values({ [property]: outside.data.from }))} at ${this.time(outside.at)}.`;
      const { by, user } = outside.data;
      return { cause: { property, value, cause: "outside", since: outside.at, by, user }, sentence };
    }
    if (set) {
      const { id, source, policy, purpose, params, at, ended_by } = set;
      const value = params[property] as Cause["value"];
      const cause = purpose === "rollback" ? "undo" : (purpose ?? "request");
      return {
        cause: { property, value, cause, since: at, source, ended_by, action_id: id, policy },
        sentence: `${stated(value)}. ${this.describeSet(set)}`,
      };
    }
    if (!sample || sample.value === null) return undefined;
    return {
      cause: { property, value: sample.value, cause: "unknown", since: isoTime(sample.atMs) },
      sentence: `${stated(sample.value)}. It reported that at ${this.time(sample.atMs)}, and nobody here set it.`,
    };
  }

  private describeSet({
    source,
    at,
    purpose,
    reversal_of,
    ended_by,
    approved_by,
    lease_until,
    tier,
    policy,
    protective,
  }: Activity): string {
    const { words } = this.records;
    const [parent] = reversal_of ? this.records.audit.query({ actionId: reversal_of, kind: "intent" }) : [];
    const whose = parent?.source ? words.source(parent.source) : "someone";
    const [who, when] = [
      source.kind === "person" ? source.name : capitalise(words.source(source)),
      this.time(at),
    ];
    if (ended_by && parent?.source && (ended_by.kind === "person" || words.source(ended_by) !== whose))
      return `It went back to that at ${when}, when ${words.source(ended_by)} ended the lease of ${whose} early.`;
    if (purpose === "lease_end") return `It went back to that at ${when}, when the lease of ${whose} ended.`;
    if (purpose) return `${who} put it back at ${when}, undoing a change by ${whose}.`;
    const terms = [
      `${who} set it at ${when}`,
      protective && "protectively",
      lease_until && `on a lease until ${this.time(lease_until)} at the latest`,
      approved_by && `with the approval of ${approved_by}`,
      `at tier ${tier} under the policy ${policy.slice(0, 8)}.`,
    ];
    return terms.filter(Boolean).join(", ");
  }

  /** Only numbers and switches: a sensor's text is free text. Each has its own time, since it may be days old. */
  private readings(samples: readonly Sample[]): string[] {
    const shown = samples.filter(
      ({ property, value }) =>
        property !== AVAILABLE &&
        value !== null &&
        typeof value !== "string" &&
        !this.device.events.includes(property) &&
        !own(this.device.properties, property)?.writable,
    );
    const times = [...new Set(shown.map(({ atMs }) => this.time(atMs)))].sort().reverse();
    const readings = times.map((time) => {
      const then = shown.filter(({ atMs }) => this.time(atMs) === time);
      return `${this.values(Object.fromEntries(then.map(({ property, value }) => [property, value])))} at ${time}`;
    });
    return readings.length > 0 ? [`Its last recorded readings were ${readings.join("; ")}.`] : [];
  }

  /** What did not come through in the day before, newest first, with repeats joined. */
  private stopped(): string[] {
    const { words } = this.records;
    const notes = this.records.audit.query({
      kind: "rule",
      device: this.device.id,
      fromMs: this.atMs - DAY_MS,
      toMs: this.atMs + 1,
      limit: MAX_STOPPED_REQUESTS,
    });
    const events = [
      ...this.requests.flatMap((request) => {
        const why = this.obstacleOf(request);
        const verb = request.outcome === "proposed" ? "It is waiting" : "That did not come through";
        const text = `${words.source(request.source)} asked for ${this.describeAsked(request)}. ${verb}. ${why}`;
        return why ? { ...request, text } : [];
      }),
      ...notes.map((row) => ({
        ...row,
        text: `${row.source ? words.source(row.source) : "a rule"} ${row.data.note}`,
      })),
    ].sort((a, b) => b.sequence - a.sequence);
    const joined = new Map<string, { at: string; count: number }>();
    for (const { text, at } of events) {
      const { at: latest = at, count = 0 } = joined.get(text) ?? {};
      joined.set(text, { at: latest, count: count + 1 });
    }
    return [...joined]
      .slice(0, MAX_STOPPED)
      .map(
        ([text, { at, count }]) =>
          `At ${this.time(at)}${count > 1 ? `, the last of ${count} times,` : ""} ${text}`,
      );
  }

  /** Why a request was stopped. It never uses `detail`, which can quote the requester's text to an agent. */
  private obstacleOf({ id, reason, ground }: Activity): string {
    // For an expired or rejected card, also give the reason for which it was raised.
    const isClosed = reason === "expired" || reason === "rejected";
    const [proposal] = isClosed ? this.records.audit.query({ actionId: id, kind: "decision", limit: 1 }) : [];
    const first = (proposal?.data ?? { reason, ground }) as Pick<Activity, "reason" | "ground">;
    return [this.records.words.obstacle(first.reason, first.ground), proposal && REASONS[reason]]
      .filter(Boolean)
      .join(" ");
  }

  /** Leaves out what the device has no name or value for, since that is the requester's own text. */
  private describeAsked({ request, params, purpose }: Activity): string {
    if (purpose === "undo") return "an undo";
    if (request.action === SET_WEEK) return "a new week";
    if (request.action === RESUME_ROOM) return "a return to the week";
    const known = Object.entries(params).filter(([name, value]) => {
      const property = own(this.device.properties, name);
      return (
        property &&
        typeof value === property.type &&
        (typeof value !== "string" || property.values?.includes(value))
      );
    });
    return this.values(Object.fromEntries(known)) || "something that it cannot take";
  }

  private values(values: Params): string {
    return this.records.words.values(this.device.id, values);
  }

  private time(at: number | string): string {
    return formatLocalTime(new Date(at).getTime(), this.records.timeZone);
  }
}

function describeOutside({ data }: AuditRow<"outside_change">, from: string): string {
  if (data.by === "person" || data.by === "automation")
    return `It was changed from ${from} ${outsideWords(data)},`;
  if (data.by === "device") return `The device itself changed it from ${from}`;
  return `It had changed from ${from} unseen, and was found so`;
}
