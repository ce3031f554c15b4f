import { isVirtual } from "../model/behaviour.js";
import type { Cancel, Clock } from "../model/clock.js";
import type { Abilities, DeviceListener, Report } from "../model/connector.js";
import type { Device, DeviceChange, HomeView } from "../model/device.js";
import { MINUTE_MS, SECOND_MS } from "../model/duration.js";
import type { EventBus } from "../model/events.js";
import { own } from "../model/json.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import type { State, Value } from "../model/kinds.js";
import type { Log } from "../model/log.js";
import { durationWords } from "../model/words/names.js";
import type { PeopleWords } from "../model/words/people.js";
import { Ages, maxAgeOf } from "./ages.js";
import { declareDevices, type Inventory, neverReported, propertiesOf } from "./devices.js";
import type { Recording } from "./recorder.js";
import { sortReport } from "./reports.js";
import { type Resolution, WholeDegrees } from "./whole-degrees.js";

/** After a start, a device has this long to report before a person hears that its measurements are old. */
const FIRST_REPORT_MS = 10 * MINUTE_MS;
/** A device that returns has this long to correct the old state that its connector replays. */
const CORRECTION_MS = 10 * SECOND_MS;
/** A device that has restarted has this long to show how it came up. A bridge repeats the old state until then. */
const RESTART_MS = 20 * SECOND_MS;

/** What the door makes of a report: who is behind the changes in it. */
export type Attribution = Pick<DeviceChange, "outside" | "personAtMs">;

/** A report's good values, for the door, which hears of them before anyone else. */
export interface Observation {
  report: Omit<Report, "state">;
  device: Device;
  values: State;
  /** The properties that no longer have a known value. */
  unknown: readonly string[];
  /** How long a change can take to show, for a device that is polled. */
  pollMs?: number;
  /** Whether a property was already reported since the last start or absence. */
  followed(property: string): boolean;
  /** Whether this is the device's first own word on a property since it returned or restarted, a moment ago. */
  corrects(property: string): boolean;
}

type Observe = (observation: Observation) => Attribution;

interface Entry {
  device: Device;
  ages: Ages;
  sinceStart: Set<string>;
  sinceAbsence: Set<string>;
  wasLost?: boolean;
  /** By property: when an old value was replayed after an absence, until the device itself has spoken. */
  replayedAtMs: Map<string, number>;
  /** By property: when the device restarted, until it has shown what that did. */
  restartedAtMs: Map<string, number>;
  loggedInvalid: Set<string>;
  heardAtMs: number;
  abilities?: Abilities;
  cancelWatch?: Cancel;
  cancelAgeing?: Cancel;
}

/** How a device has been heard from. A reload of the config hands it on, since many devices speak only now and then. */
export type Contact = Pick<Device, "available" | "stale"> &
  Pick<Entry, "sinceStart" | "sinceAbsence" | "wasLost" | "heardAtMs" | "abilities">;

export interface HomeOptions {
  inventory: Inventory;
  contacts?: ReadonlyMap<string, Contact>;
  recorder: Recording;
  resolutions: KeyValueStore<Resolution>;
  clock: Clock;
  /** Steady time, which runs on between starts and takes no step of the wall clock. */
  steadyNow(): number;
  events: EventBus;
  words: PeopleWords;
  log: Log;
}

const NONE: DeviceChange["unknown"] = [];

function withValue(values: State = {}, name: string, value: Value): State {
  values[name] = value;
  return values;
}

/** Live state. Connectors write to it through `listener`, and everyone else only reads. */
export class Home implements HomeView {
  private readonly entries = new Map<string, Entry>();
  private readonly wholeDegrees: WholeDegrees;

  constructor(private readonly options: HomeOptions) {
    const { inventory, recorder, clock, steadyNow } = options;
    this.wholeDegrees = this.learnSteps();
    for (const declared of declareDevices(inventory)) {
      const { id } = declared;
      const ages = new Ages(maxAgeOf(own(inventory.devices, id)), recorder.lastAges(id), steadyNow());
      const device = {
        ...declared,
        properties: this.wholeDegrees.narrow(id, declared.properties),
        state: sortReport(declared, recorder.lastKnown(id), ages.lastNumber).values,
      };
      ages.resume(device, steadyNow());
      this.entries.set(id, {
        device,
        ages,
        sinceStart: new Set(),
        sinceAbsence: new Set(),
        replayedAtMs: new Map(),
        restartedAtMs: new Map(),
        loggedInvalid: new Set(),
        heardAtMs: clock.monotonic(),
      });
    }
    for (const [id, { available, stale, ...heard }] of options.contacts ?? []) {
      const [entry, settings] = [this.entries.get(id), own(inventory.devices, id)];
      if (!entry || !settings) continue;
      const described = heard.abilities && this.describedBy(id, heard.abilities);
      Object.assign(entry, heard, { device: { ...entry.device, ...described, available, stale } });
    }
  }

  start(): void {
    for (const entry of this.entries.values()) {
      if (!entry.device.stale) this.watchSilence(entry);
      this.forgetOld(entry);
      this.saveAges(entry);
      this.awaitAgeing(entry, FIRST_REPORT_MS);
    }
  }

  stop(): void {
    for (const { device, ages, cancelWatch, cancelAgeing } of this.entries.values()) {
      cancelWatch?.();
      cancelAgeing?.();
      this.options.recorder.saveAges(device.id, ages.snapshot(), "soon");
    }
  }

  device(id: string): Device | undefined {
    return this.entries.get(id)?.device;
  }

  devices(): Device[] {
    return [...this.entries.values()].map(({ device }) => device);
  }

  measuredAtMs(id: string, property: string): number | undefined {
    return this.entries.get(id)?.ages.atMs(property);
  }

  contacts(): Map<string, Contact> {
    return new Map(
      [...this.entries].map(([id, { device, sinceStart, sinceAbsence, wasLost, heardAtMs, abilities }]) => {
        const { available, stale } = device;
        return [id, { available, stale, sinceStart, sinceAbsence, wasLost, heardAtMs, abilities }];
      }),
    );
  }

  markUntried(id: string, isUntried: boolean): void {
    const entry = this.entries.get(id);
    if (entry) this.change(entry, { untried: isUntried || undefined });
  }

  /** What the connectors report to. `observe` hears of each report before the state changes. */
  listener(observe: Observe): DeviceListener {
    return {
      report: (id, report) => this.report(id, report, observe),
      reachable: (id) => this.reachable(id),
      lost: (id) => this.lost(id),
      describe: (id, abilities) => this.describe(id, abilities),
    };
  }

  private report(id: string, report: Report, observe: Observe): void {
    const entry = this.entries.get(id);
    if (!entry) return;
    const { retained = false } = report;
    const { values, presses, unknown, invalidProperties } = sortReport(
      entry.device,
      report.state,
      entry.ages.lastNumber,
    );
    for (const property of invalidProperties) this.logInvalid(entry, property);
    if (report.unknown) unknown.push(...report.unknown);
    const isHeard = Object.keys(values).length > 0 || Object.keys(presses).length > 0;
    const tooOld = entry.ages.take(entry.device, values, retained, this.options.steadyNow());
    for (const name of tooOld) delete values[name];
    const nowMs = this.options.clock.monotonic();
    if (report.restarted) for (const name in entry.device.properties) entry.restartedAtMs.set(name, nowMs);
    const attribution = observe({
      report,
      device: entry.device,
      values,
      unknown,
      pollMs: entry.abilities?.pollMs,
      followed: (name) => entry.sinceAbsence.has(name),
      corrects: (name) =>
        nowMs - (entry.replayedAtMs.get(name) ?? -Infinity) <= CORRECTION_MS ||
        nowMs - (entry.restartedAtMs.get(name) ?? -Infinity) <= RESTART_MS,
    });
    for (const name in values)
      if (report.restarted || values[name] !== entry.device.state[name]) entry.restartedAtMs.delete(name);
    if (unknown.length > 0) this.forget(entry, unknown);
    if (!isHeard) return;

    entry.heardAtMs = nowMs;
    this.absorb(entry, values, retained, attribution);
    for (const name in values) {
      if (retained && entry.wasLost && !entry.sinceAbsence.has(name))
        entry.replayedAtMs.set(name, entry.heardAtMs);
      else if (!retained && !report.bridgeOnly) entry.replayedAtMs.delete(name);
      entry.sinceStart.add(name);
      entry.sinceAbsence.add(name);
    }
    if (!isVirtual(entry.device)) this.wholeDegrees.reported(entry.device, values, report);
    if (!entry.cancelWatch) this.watchSilence(entry);
    if (tooOld.length > 0) this.checkAges(entry);
    if (!entry.cancelAgeing) this.awaitAgeing(entry);
    this.saveAges(entry);
    // A retained press happened at some unknown time, and must not happen again at each reconnect.
    if (!retained) this.press(id, presses);
  }

  private reachable(id: string): void {
    const entry = this.entries.get(id);
    if (entry && !entry.device.available && !entry.device.stale) this.change(entry, { available: true });
  }

  private lost(id: string): void {
    const entry = this.entries.get(id);
    if (!entry) return;
    entry.sinceAbsence.clear();
    entry.wasLost = true;
    if (entry.device.available) this.change(entry, { available: false });
  }

  private describe(id: string, abilities: Abilities): void {
    const entry = this.entries.get(id);
    const settings = own(this.options.inventory.devices, id);
    if (!entry || !settings) return;
    entry.abilities = abilities;
    this.options.recorder.saveUnreported(id, neverReported(settings, abilities));
    this.change(entry, this.describedBy(id, abilities));
  }

  private describedBy(id: string, abilities: Abilities = {}): Partial<Device> {
    const settings = own(this.options.inventory.devices, id);
    if (!settings) return {};
    const properties = this.wholeDegrees.narrow(id, propertiesOf(settings, abilities));
    return { properties, fails_safe: abilities.failsSafe ?? false };
  }

  private learnSteps(): WholeDegrees {
    const { resolutions, clock, events } = this.options;
    const learner = new WholeDegrees(resolutions, clock, (id) => {
      const entry = this.entries.get(id) as Entry;
      this.change(entry, this.describedBy(id, entry.abilities));
    });
    for (const [event, step] of [
      ["action.started", "sent"],
      ["action.concluded", "concluded"],
    ] as const)
      events.on(event, (activity) => {
        const device = this.device(activity.request.device ?? "");
        if (device && !isVirtual(device)) learner[step](device, activity);
      });
    return learner;
  }

  private absorb(entry: Entry, values: State, retained: boolean, attribution: Attribution): void {
    const { state, available } = entry.device;
    // One report can hold both a property's first value and another's real change. Rules must tell them apart.
    let arrivals: State | undefined;
    let crossings: State | undefined;
    for (const name in values) {
      const value = values[name] as Value;
      if (state[name] === value) continue;
      if (!retained && entry.sinceStart.has(name)) crossings = withValue(crossings, name, value);
      else arrivals = withValue(arrivals, name, value);
    }
    if (arrivals || (!crossings && !available)) this.take(entry, arrivals ?? {}, false, {});
    if (crossings) this.take(entry, crossings, true, attribution);
  }

  private take(entry: Entry, changed: State, live: boolean, { outside, personAtMs }: Attribution): void {
    const previous = entry.device;
    // Not one spread of all: V8 copies an object quickly only when nothing else is in the literal.
    const [device, state] = [{ ...previous }, { ...previous.state }];
    for (const name in changed) state[name] = changed[name] as Value;
    device.state = state;
    device.available = true;
    device.stale = false;
    this.announce(entry, { device, previous, changed, unknown: NONE, live, outside, personAtMs });
  }

  private forget(entry: Entry, names: readonly string[]): void {
    const { state } = entry.device;
    const unknown = Object.keys(state).filter((name) => names.includes(name));
    if (unknown.length === 0) return;
    const kept = Object.entries(state).filter(([name]) => !unknown.includes(name));
    this.change(entry, { state: Object.fromEntries(kept) }, unknown);
    // The ages are now all that remembers these values, by which a retained repeat is recognised.
    this.options.recorder.saveAges(entry.device.id, entry.ages.snapshot(), "soon");
  }

  private press(device: string, presses: State): void {
    for (const property in presses) {
      const value = presses[property] as Value;
      this.options.recorder.sample(device, property, value);
      this.options.events.emit("device.pressed", { device, property, value });
    }
  }

  private change(entry: Entry, update: Partial<Device>, unknown = NONE): void {
    const previous = entry.device;
    const device = { ...previous, ...update };
    this.announce(entry, {
      device,
      previous,
      changed: {},
      unknown,
      live: false,
      outside: undefined,
      personAtMs: undefined,
    });
  }

  private announce(entry: Entry, change: DeviceChange): void {
    entry.device = change.device;
    this.options.recorder.record(change);
    this.options.events.emit("device.changed", change);
  }

  private logInvalid(entry: Entry, property: string): void {
    if (entry.loggedInvalid.has(property)) return;
    entry.loggedInvalid.add(property);
    this.options.log.warn(
      { device: entry.device.id, property },
      "The device reported a value that makes no sense. It is not believed.",
    );
  }

  private forgetOld(entry: Entry): void {
    this.forget(entry, entry.ages.tooOld(this.options.steadyNow()));
  }

  private saveAges({ device, ages }: Entry): void {
    const when = ages.unsaved;
    if (when) this.options.recorder.saveAges(device.id, ages.snapshot(), when);
  }

  /** Wakes when the oldest measurement is due, not for each report. */
  private awaitAgeing(entry: Entry, atMostMs = Infinity): void {
    if (!entry.ages.canAge) return;
    const waitMs = Math.min(atMostMs, entry.ages.nextInMs(this.options.steadyNow()));
    if (waitMs < Infinity) entry.cancelAgeing = this.options.clock.after(waitMs, () => this.checkAges(entry));
  }

  private checkAges(entry: Entry): void {
    entry.cancelAgeing?.();
    entry.cancelAgeing = undefined;
    this.forgetOld(entry);
    const { device, ages } = entry;
    const news = ages.takeNews(device, this.options.steadyNow());
    this.saveAges(entry);
    this.awaitAgeing(entry);
    // Of a stale device, a person has heard already.
    if (news.length === 0 || device.stale) return;
    const { events, words } = this.options;
    const name = words.device(device.id);
    const readings = news.map((property) => words.property(device.id, property)).join(" or ");
    events.emit("notice", {
      event: "device_silent",
      subject: device.id,
      title: `${name} has stopped measuring`,
      message: `${name} has given no fresh ${readings} for ${durationWords(ages.maxAgeMs)}. That counts as unknown until it does. Check its power or its batteries.`,
    });
  }

  /** Wakes once for each `stale_after`, not for each report. */
  private watchSilence(entry: Entry): void {
    const { clock, events, inventory, words } = this.options;
    const { id } = entry.device;
    const staleAfterMs = own(inventory.devices, id)?.stale_after;
    if (staleAfterMs === undefined) return;
    const leftMs = entry.heardAtMs + staleAfterMs - clock.monotonic();
    entry.cancelWatch = leftMs > 0 ? clock.after(leftMs, () => this.watchSilence(entry)) : undefined;
    if (leftMs > 0) return;
    entry.sinceAbsence.clear();
    this.change(entry, { available: false, stale: true });
    events.emit("notice", {
      event: "device_silent",
      subject: id,
      title: `${words.device(id)} is silent`,
      message: `Nothing has been heard from ${words.device(id)} for ${durationWords(staleAfterMs)}. It counts as unavailable until it reports.`,
    });
  }
}
