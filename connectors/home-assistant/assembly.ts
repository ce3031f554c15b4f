import type { Abilities, DeviceCommand, SendOutcome } from "../../src/model/connector.js";
import { MINUTE_MS, SECOND_MS } from "../../src/model/duration.js";
import { own } from "../../src/model/json.js";
import {
  KINDS,
  type Kind,
  type Limits,
  type Property,
  type State,
  type Value,
} from "../../src/model/kinds.js";
import { inSteps, notSent } from "../driver.js";
import { DEFAULT_POWER_W } from "../steering/modes.js";
import { BatteryModes, callToReach, type Variables } from "./battery-modes.js";
import { Climate } from "./climate.js";
import { ClimateCommand } from "./climate-command.js";
import { cover, type Domain, light, toggle } from "./domains.js";
import { type Entity, isAvailable, type Remote, type ServiceCall, type Snapshot } from "./entity.js";
import { describeQuantity, inUnitOf, limitsOfQuantity, readQuantity, unitFault } from "./quantity.js";
import type { HomeAssistantDevice } from "./settings.js";
import { waterHeater } from "./water-heater.js";

/** A thermostat has more to it: see `Climate`. */
const DOMAINS: Partial<Record<Kind, Domain>> = { plug: toggle, light, cover, water_heater: waterHeater };

// Home Assistant's default intervals between polls, and time for the answer. No entity says whether it is polled.
const CLIMATE_POLL_MS = 65 * SECOND_MS;
const POLL_MS = 35 * SECOND_MS;

function opposite(value: Value | undefined): Value | undefined {
  return typeof value === "number" ? 0 - value : typeof value === "boolean" ? !value : value;
}

/** One of our devices, put together from Home Assistant's entities. */
export class Assembly {
  /** The entities that commands go to. */
  readonly controls: readonly string[];
  readonly entityIds: ReadonlySet<string>;
  private readonly climate?: Climate;
  private readonly modes?: BatteryModes;
  /** Writable properties that are `number` entities. */
  private readonly numbers: [property: string, id: string][];
  /** The power of a battery that takes it in its calls, and so has no entity for it. */
  private powerW?: number;

  constructor(private readonly settings: HomeAssistantDevice) {
    const { kind, entity, entities, modes } = settings;
    if (kind === "thermostat") this.climate = new Climate();
    if (modes) this.modes = new BatteryModes(modes);
    if (!entities.power_w && this.modes?.names.some((mode) => this.modes?.takesPower(mode)))
      this.powerW = settings.default_power_w ?? DEFAULT_POWER_W;
    this.numbers = Object.entries(entities).filter(([name]) => this.isSetting(name));
    this.controls = [
      ...(entity ? [entity] : []),
      ...this.numbers.map(([, id]) => id),
      ...(this.modes?.entityIds ?? []),
    ];
    this.entityIds = new Set([...this.controls, ...Object.values(entities)]);
  }

  isSetting(property: string): boolean {
    return own(KINDS[this.settings.kind].properties, property)?.writable === true;
  }

  /** The entity that a reading comes from. */
  sourceOf(property: string): string | undefined {
    return own(this.settings.entities, property) ?? this.settings.entity;
  }

  /** The entity whose absence makes the device unavailable. Any other takes only its own value with it. */
  absentee({ entities }: Snapshot): string | undefined {
    const needed = this.settings.entity ? [this.settings.entity] : [...this.entityIds];
    return needed.some((id) => isAvailable(entities.get(id))) ? undefined : needed[0];
  }

  /** A sentence for each entity whose unit does not fit its property. It is neither read nor set. */
  unitFaults({ entities }: Snapshot): string[] {
    return Object.entries(this.settings.entities).flatMap(([name, id]) => {
      const found = entities.get(id);
      return (found && unitFault(found, name)) ?? [];
    });
  }

  /** Call it for each new state, before `read`. */
  learn(snapshot: Snapshot): Abilities {
    const { kind, entities } = this.settings;
    const main = this.mainIn(snapshot);
    if (main) this.climate?.learn(main, snapshot.fahrenheit);
    const ofClimate = main && this.climate?.abilities(main, snapshot.fahrenheit);
    const offers: Record<string, Limits> = {
      ...(ofClimate?.offers ?? (main && DOMAINS[kind]?.offers(main, snapshot.fahrenheit))),
    };
    const reports = new Set(ofClimate?.reports ?? DOMAINS[kind]?.reports);
    const readings: Record<string, Property> = {};
    if (this.modes) offers.mode = { values: this.modes.names };
    if (this.powerW !== undefined) offers.power_w = {};
    for (const [name, id] of Object.entries(entities)) {
      const found = snapshot.entities.get(id);
      if (found && unitFault(found, name)) continue;
      const described = found && describeQuantity(found, name);
      if (this.isSetting(name)) offers[name] = found ? limitsOfQuantity(found, name) : {};
      else if (own(KINDS[kind].properties, name)) reports.add(name);
      else if (described) readings[name] = described;
    }
    const pollMs = this.climate || kind === "water_heater" ? CLIMATE_POLL_MS : POLL_MS;
    return { offers, readings, reports: [...reports], pollMs };
  }

  /** A value that is undefined is one that Home Assistant does not know. */
  read(snapshot: Snapshot): Partial<State> {
    const { kind, entities, invert } = this.settings;
    const main = this.mainIn(snapshot);
    const values = { ...(main && (this.climate ?? DOMAINS[kind])?.read(main, snapshot.fahrenheit)) };
    if (this.modes) values.mode = this.modes.read(snapshot);
    if (this.powerW !== undefined) values.power_w = this.powerW;
    for (const [name, id] of Object.entries(entities)) {
      const found = snapshot.entities.get(id);
      const value = found && !unitFault(found, name) ? readQuantity(found, name) : undefined;
      values[name] = invert.includes(name) ? opposite(value) : value;
    }
    return values;
  }

  async send({ params, timer }: DeviceCommand, remote: Remote): Promise<SendOutcome> {
    const { snapshot } = remote;
    const absentee = this.absentee(snapshot);
    if (absentee) return notSent(`${absentee} is unavailable in Home Assistant.`);
    const main = this.mainIn(snapshot);
    if (main && this.climate) return new ClimateCommand(this.climate, main, params, remote).send();
    const ofDomain = main && DOMAINS[this.settings.kind]?.calls(main, params, snapshot.fahrenheit);
    const variables = {
      power_w: Number(params.power_w ?? this.read(snapshot).power_w ?? DEFAULT_POWER_W),
      minutes: Math.ceil((timer?.remainingMs ?? 0) / MINUTE_MS),
    };
    const steps = ofDomain ?? this.batterySteps(params, variables, snapshot);

    // Nothing starts that cannot be finished, but the way back to auto goes as far as it can.
    const obstacle = steps.find((step) => typeof step === "string");
    if (obstacle && (ofDomain || params.mode !== "auto")) return notSent(obstacle);
    const calls = steps.filter((step) => typeof step !== "string");
    const outcome = await inSteps([
      ...calls.map((call) => () => (call === calls.at(-1) ? remote.finish(call) : remote.prepare(call))),
      ...(obstacle ? [() => notSent(obstacle)] : []),
    ]);
    if (outcome.status === "sent" && this.powerW !== undefined) this.powerW = variables.power_w;
    return outcome;
  }

  /** In order, with a sentence in place of each call that cannot be made. */
  private batterySteps(params: State, variables: Variables, snapshot: Snapshot): (ServiceCall | string)[] {
    const { entities } = snapshot;
    const unavailable = (id: string): string => `${id} is unavailable in Home Assistant.`;
    const numbers = this.numbers.flatMap(([name, id]) => {
      const [amount, found] = [params[name], entities.get(id)];
      if (typeof amount !== "number") return [];
      if (!isAvailable(found)) return unavailable(id);
      const fault = unitFault(found, name);
      return fault ? `${fault}.` : callToReach(id, inUnitOf(found, name, amount));
    });
    const running = this.modes?.read(snapshot) ?? "";
    // A new power reaches a running mode only by its calls.
    const mode =
      params.mode ?? ("power_w" in params && this.modes?.takesPower(running) ? running : undefined);
    if (mode === undefined) return numbers;
    const switches = this.modes
      ?.calls(String(mode), variables)
      ?.map((call) =>
        !call.entity || isAvailable(entities.get(call.entity)) ? call : unavailable(call.entity),
      );
    if (!switches) return [`The config has no mode "${mode}" for this battery.`];
    // A forced mode starts at its new power. The way back to auto waits for nothing that could fail.
    return params.mode === "auto" ? [...switches, ...numbers] : [...numbers, ...switches];
  }

  private mainIn({ entities }: Snapshot): Entity | undefined {
    return entities.get(this.settings.entity ?? "");
  }
}
