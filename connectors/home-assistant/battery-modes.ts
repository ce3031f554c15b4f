import type { State, Value } from "../../src/model/kinds.js";
import { domainOf, type Entity, isKnown, type ServiceCall, type Snapshot, turn } from "./entity.js";

/** A mode that the config does not name is spelled by its entities' states, so that it can be restored. */
const FOREIGN = "other: ";
const SEPARATOR = " | ";

/** A state as Home Assistant spells it. YAML lets people write `true` for `on`. */
function spell(wanted: Value): string {
  return wanted === true ? "on" : wanted === false ? "off" : String(wanted);
}

function isIn({ state }: Entity, wanted: Value): boolean {
  return typeof wanted === "number" ? Number(state) === wanted : state === spell(wanted);
}

export function callToReach(id: string, wanted: Value): ServiceCall {
  const domain = domainOf(id);
  if (domain.endsWith("select"))
    return { entity: id, service: "select_option", data: { option: spell(wanted) } };
  if (domain.endsWith("number")) return { entity: id, service: "set_value", data: { value: Number(wanted) } };
  return turn(id, spell(wanted) === "on");
}

/** The modes of a battery, each a state of some entities. */
export class BatteryModes {
  readonly names: string[];
  readonly entityIds: string[];
  private readonly modes: [mode: string, states: State][];

  constructor(modes: Readonly<Record<string, State>>) {
    this.modes = Object.entries(modes);
    this.names = Object.keys(modes);
    this.entityIds = [...new Set(Object.values(modes).flatMap(Object.keys))];
  }

  /** Of the modes that no entity contradicts, the one that names the most, if all of those are known. */
  read({ entities }: Snapshot): string | undefined {
    const areKnown = (ids: string[]): boolean => ids.every((id) => isKnown(entities.get(id)));
    const mayHold = ([id, wanted]: [string, Value]): boolean => {
      const found = entities.get(id);
      return !found || !isKnown(found) || isIn(found, wanted);
    };
    const [best] = this.modes
      .filter(([, states]) => Object.entries(states).every(mayHold))
      .sort(([, a], [, b]) => Object.keys(b).length - Object.keys(a).length);
    if (best) return areKnown(Object.keys(best[1])) ? best[0] : undefined;
    if (!areKnown(this.entityIds)) return undefined;
    return FOREIGN + this.entityIds.map((id) => entities.get(id)?.state).join(SEPARATOR);
  }

  /** In order. Undefined for a mode that there is no way to. */
  calls(mode: string): ServiceCall[] | undefined {
    const states = this.modes.find(([name]) => name === mode)?.[1];
    if (states) return Object.entries(states).map(([id, wanted]) => callToReach(id, wanted));
    const spelled = mode.slice(FOREIGN.length).split(SEPARATOR);
    if (!mode.startsWith(FOREIGN) || spelled.length !== this.entityIds.length) return undefined;
    return this.entityIds.map((id, index) => callToReach(id, spelled[index] as string));
  }
}
