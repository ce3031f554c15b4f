import { isRecord, mapValues, own } from "../../src/model/json.js";
import type { State, Value } from "../../src/model/kinds.js";
import { present } from "../payload.js";
import { bestMatch, meets, resolved } from "../steering/modes.js";
import { domainOf, isKnown, type ServiceCall, type Snapshot, turn } from "./entity.js";
import {
  type ActionStep,
  type CalledMode,
  type HomeAssistantDevice,
  inFull,
  isAction,
  MODE_DOMAINS,
  variablesIn,
} from "./settings.js";

/** A mode that the config does not name is spelled by its entities' states, so that it can be restored. */
const FOREIGN = "other: ";
const SEPARATOR = " | ";

/** A state as Home Assistant spells it. YAML lets people write `true` for `on`. */
function spell(wanted: Value): string {
  return wanted === true ? "on" : wanted === false ? "off" : String(wanted);
}

export function callToReach(id: string, wanted: Value): ServiceCall {
  const domain = domainOf(id);
  if (domain.endsWith("select"))
    return { entity: id, service: "select_option", data: { option: spell(wanted) } };
  if (domain.endsWith("number")) return { entity: id, service: "set_value", data: { value: Number(wanted) } };
  return turn(id, spell(wanted) === "on");
}

/** What `$power_w` and `$minutes` stand for in one command. */
export type Variables = { power_w: number; minutes: number };

function filled<Given>(given: Given, variables: Variables): Given | Value {
  if (Array.isArray(given)) return given.map((one) => filled(one, variables)) as Given;
  if (isRecord(given)) return mapValues(given, (one) => filled(one, variables)) as Given;
  return typeof given === "string" ? (resolved(given, variables) ?? given) : given;
}

function callsOf(step: ActionStep | State, variables: Variables): ServiceCall[] {
  if (!isAction(step))
    return Object.entries(step).map(([id, wanted]) => callToReach(id, filled(wanted, variables)));
  const [domain, service = ""] = step.action.split(".");
  const data = step.data && mapValues(step.data, (given) => filled(given, variables));
  return [{ entity: step.entity, domain, service, data }];
}

/** The modes of a battery, each reached by some calls and shown by some entities. */
export class BatteryModes {
  readonly names: string[];
  /** Those that are read or written. */
  readonly entityIds: string[];
  private readonly shownBy: string[];
  private readonly modes: Record<string, CalledMode>;

  constructor(modes: NonNullable<HomeAssistantDevice["modes"]>) {
    this.modes = mapValues(present(modes), inFull);
    this.names = Object.keys(this.modes);
    const all = Object.values(this.modes);
    const written = all
      .flatMap(({ write }) => write)
      .flatMap((step) => (isAction(step) ? (step.entity ?? []) : Object.keys(step)));
    this.shownBy = [...new Set(all.flatMap(({ read }) => Object.keys(read)))];
    this.entityIds = [...new Set([...this.shownBy, ...written])];
  }

  /** Whether a mode's calls carry the power. */
  takesPower(mode: string): boolean {
    return own(this.modes, mode)?.write.flatMap(variablesIn).includes("power_w") ?? false;
  }

  read({ entities }: Snapshot): string | undefined {
    const known = this.shownBy.filter((id) => isKnown(entities.get(id)));
    const states = Object.fromEntries(known.map((id) => [id, entities.get(id)?.state]));
    const best = bestMatch(this.modes, states, (wanted, found) =>
      meets(typeof wanted === "boolean" ? spell(wanted) : wanted, found),
    );
    if (best) return best.isCertain ? best.name : undefined;
    return known.length < this.shownBy.length ? undefined : FOREIGN + Object.values(states).join(SEPARATOR);
  }

  /** In order. Undefined for a mode that there is no way to. */
  calls(mode: string, variables: Variables): ServiceCall[] | undefined {
    const steps = own(this.modes, mode)?.write;
    if (steps) return steps.flatMap((step) => callsOf(step, variables));
    const spelled = mode.slice(FOREIGN.length).split(SEPARATOR);
    const isSpelled = mode.startsWith(FOREIGN) && spelled.length === this.shownBy.length;
    // Where actions make the modes, the entities that show one may not be what sets it.
    if (!isSpelled || Object.values(this.modes).some(({ write }) => write.some(isAction))) return undefined;
    if (!this.shownBy.every((id) => MODE_DOMAINS.includes(domainOf(id)))) return undefined;
    return this.shownBy.map((id, index) => callToReach(id, spelled[index] as string));
  }
}
