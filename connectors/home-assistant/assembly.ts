import type { Abilities } from "../../src/model/connector.js";
import { own } from "../../src/model/json.js";
import { KINDS, type Limits, type Property, type State, type Value } from "../../src/model/kinds.js";
import { DOMAINS } from "./domains.js";
import { domainOf, type Entity, isAvailable, type ServiceCall, type Snapshot, turn } from "./entity.js";
import { describeQuantity, inUnitOf, limitsOfQuantity, readQuantity } from "./quantity.js";
import type { HomeAssistantDevice } from "./settings.js";

/** A state as Home Assistant spells it. YAML lets people write `true` for `on`. */
function spell(wanted: Value): string {
  return wanted === true ? "on" : wanted === false ? "off" : String(wanted);
}

function isIn({ state }: Entity, wanted: Value): boolean {
  return typeof wanted === "number" ? Number(state) === wanted : state === spell(wanted);
}

function callToReach(id: string, wanted: Value): ServiceCall {
  const domain = domainOf(id);
  if (domain.endsWith("select"))
    return { entity: id, service: "select_option", data: { option: spell(wanted) } };
  if (domain.endsWith("number")) return { entity: id, service: "set_value", data: { value: wanted } };
  return turn(id, spell(wanted) === "on");
}

function opposite(value: Value | undefined): Value | undefined {
  return typeof value === "number" ? 0 - value : typeof value === "boolean" ? !value : value;
}

/** One of our devices, put together from Home Assistant's entities. It does no I/O. */
export class Assembly {
  /** The entities that commands go to. */
  readonly controls: readonly string[];
  readonly entityIds: ReadonlySet<string>;
  private readonly modes: [mode: string, states: State][];
  /** Writable properties that are `number` entities. */
  private readonly numbers: [property: string, id: string][];

  constructor(private readonly settings: HomeAssistantDevice) {
    const { kind, entity, entities, modes = {} } = settings;
    this.modes = Object.entries<State>(modes);
    this.numbers = Object.entries(entities).filter(([name]) => own(KINDS[kind], name)?.writable);
    this.controls = [
      ...(entity ? [entity] : []),
      ...this.numbers.map(([, id]) => id),
      ...this.modes.flatMap(([, states]) => Object.keys(states)),
    ];
    this.entityIds = new Set([...this.controls, ...Object.values(entities)]);
  }

  /** The entity whose absence makes the device unavailable, if there is one. */
  absentee({ entities }: Snapshot): string | undefined {
    const all = [...this.entityIds];
    const isAbsent = (id: string): boolean => !isAvailable(entities.get(id));
    return all.every(isAbsent) ? all[0] : this.controls.find(isAbsent);
  }

  abilities({ entities, fahrenheit }: Snapshot): Abilities {
    const { kind, entity = "" } = this.settings;
    const main = entities.get(entity);
    const offers: Record<string, Limits> = { ...(main && DOMAINS[kind]?.offers(main, fahrenheit)) };
    const readings: Record<string, Property> = {};
    if (this.modes.length > 0) offers.mode = { values: this.modes.map(([mode]) => mode) };
    for (const [name, id] of Object.entries(this.settings.entities)) {
      const found = entities.get(id);
      if (!found) continue;
      const declared = own(KINDS[kind], name);
      const described = describeQuantity(found);
      if (declared?.writable) offers[name] = limitsOfQuantity(found);
      else if (!declared && described) readings[name] = described;
    }
    return { offers, readings, failsSafe: false };
  }

  /** A value that is undefined is one that Home Assistant does not know. */
  read(snapshot: Snapshot): Partial<State> {
    const { kind, entity = "", entities, invert } = this.settings;
    const main = snapshot.entities.get(entity);
    const values = { ...(main && DOMAINS[kind]?.read(main, snapshot.fahrenheit)) };
    if (this.modes.length > 0) values.mode = this.modeIn(snapshot);
    for (const [name, id] of Object.entries(entities)) {
      const found = snapshot.entities.get(id);
      const value = found && readQuantity(found);
      values[name] = invert.includes(name) ? opposite(value) : value;
    }
    return values;
  }

  /** In order, or a sentence on why it cannot be done. */
  calls(params: State, { entities, fahrenheit }: Snapshot): ServiceCall[] | string {
    const domain = DOMAINS[this.settings.kind];
    const main = entities.get(this.settings.entity ?? "");
    if (domain && main) return domain.calls(main, params, fahrenheit);

    const numbers = this.numbers.flatMap(([name, id]) => {
      const [amount, found] = [params[name], entities.get(id)];
      return typeof amount === "number" && found ? [callToReach(id, inUnitOf(found, amount))] : [];
    });
    const states = this.modes.find(([mode]) => mode === params.mode)?.[1];
    if (params.mode !== undefined && !states)
      return `The config has no mode "${params.mode}" for this battery.`;
    const switches = Object.entries(states ?? {}).map(([id, wanted]) => callToReach(id, wanted));
    // A forced mode starts at its new power. The way back to auto waits for nothing that could fail.
    return params.mode === "auto" ? [...switches, ...numbers] : [...numbers, ...switches];
  }

  /** Of the modes whose entities all agree, the one that names the most. */
  private modeIn({ entities }: Snapshot): string | undefined {
    const holds = ([id, wanted]: [string, Value]): boolean => {
      const found = entities.get(id);
      return found !== undefined && isIn(found, wanted);
    };
    return this.modes
      .filter(([, states]) => Object.entries(states).every(holds))
      .sort(([, a], [, b]) => Object.keys(b).length - Object.keys(a).length)[0]?.[0];
  }
}
