import type { Report } from "../../src/model/connector.js";
import { canonicalJson } from "../../src/model/json.js";
import type { State, Value } from "../../src/model/kinds.js";
import type { Reporter } from "../reporter.js";
import type { Assembly } from "./assembly.js";
import type { Author } from "./authors.js";
import { isShownByUs, type Snapshot } from "./entity.js";

type Marks = Omit<Report, "state" | "unknown">;

/** A command while it is being sent. */
interface Command {
  /** Between its calls, the entities may spell settings that nobody asked for. */
  midway: boolean;
  /** A change of the settings has been kept back for that reason. */
  withheld: boolean;
}

/** Tells the home what one device's entities say. A reading is fresh only when its own entity gives it anew. */
export class Follower {
  private command?: Command;
  /** Its abilities as last told. */
  private described?: string;
  /** The last value of each reading. It outlasts an absence, after which the same value is no news. */
  private readonly lastReadings = new Map<string, Value>();
  /** The readings that the home has, since it was last told that one or all are gone. */
  private readonly told = new Set<string>();

  constructor(
    readonly assembly: Assembly,
    private readonly reporter: Reporter,
  ) {}

  loaded(snapshot: Snapshot): void {
    this.report(snapshot, { retained: true });
  }

  changed(snapshot: Snapshot, entityId: string, author: Author): void {
    if (this.command?.midway && this.assembly.controls.includes(entityId)) this.command.withheld = true;
    this.report(snapshot, author);
  }

  restated(snapshot: Snapshot, entityId: string): void {
    this.report(snapshot, {}, entityId);
  }

  lost(why?: string): void {
    this.told.clear();
    this.reporter.lost(why);
  }

  begin(): Command {
    this.command = { midway: false, withheld: false };
    return this.command;
  }

  isSending(command: Command): boolean {
    return this.command === command;
  }

  /** A value that an entity already had causes no event. Then at best Home Assistant vouches for it. */
  end(command: Command, snapshot: Snapshot | undefined, isVouched: boolean): void {
    if (!this.isSending(command)) return;
    this.command = undefined;
    if (!snapshot) return;
    this.report(snapshot, {
      origin: "device",
      ...(!command.withheld && { bridgeOnly: true, retained: !isVouched }),
    });
  }

  private report(snapshot: Snapshot, marks: Marks, restated?: string): void {
    const { assembly, reporter } = this;
    for (const fault of assembly.unitFaults(snapshot)) reporter.warnOnce(`does without an entity: ${fault}`);
    const absentee = assembly.absentee(snapshot);
    if (absentee) {
      this.lost(
        `${absentee} is ${snapshot.entities.has(absentee) ? "unavailable" : "not"} in Home Assistant`,
      );
      return;
    }
    const own = assembly.controls.find((id) => isShownByUs(snapshot.entities.get(id)));
    if (own) {
      this.lost(`${own} is Hearthgate's own, so a command would only come back. Name the device's entity`);
      return;
    }
    const abilities = assembly.learn(snapshot);
    const described = canonicalJson(abilities);
    if (this.described !== described) reporter.describe(abilities);
    this.described = described;

    const withholds = this.command?.midway && marks.origin !== "person";
    const state: State = {};
    const old: State = {};
    const unknown: string[] = [];
    for (const [name, value] of Object.entries(assembly.read(snapshot))) {
      const isSetting = assembly.isSetting(name);
      if (isSetting && withholds) continue;
      if (value === undefined) {
        unknown.push(name);
        this.told.delete(name);
      } else if (isSetting) state[name] = value;
      else {
        const isNews = value !== this.lastReadings.get(name) || assembly.sourceOf(name) === restated;
        if (isNews || (marks.retained && !this.told.has(name))) state[name] = value;
        else if (!this.told.has(name)) old[name] = value;
        this.lastReadings.set(name, value);
        this.told.add(name);
      }
    }
    const isAssumed = (id: string): boolean => snapshot.entities.get(id)?.attributes.assumed_state === true;
    reporter.report({ state, unknown, bridgeOnly: assembly.controls.some(isAssumed), ...marks });
    if (Object.keys(old).length > 0) reporter.report({ state: old, retained: true });
    // An entity can be commanded before it has a state, as many have none until they are first set.
    if (assembly.controls.length > 0 && Object.keys(state).length === 0) reporter.reachable();
  }
}
