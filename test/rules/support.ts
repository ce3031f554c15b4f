import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { EnergyFacts } from "../../src/model/energy.js";
import { formatLocalTime } from "../../src/model/local-time.js";
import { parseMoment } from "../../src/model/moment.js";
import type { RuleStatus } from "../../src/model/rules.js";
import type { Caller } from "../../src/model/source.js";
import { loadHome } from "../../src/wiring/home-files.js";
import { type RulesService, wireRules } from "../../src/wiring/rules.js";
import { type HouseOptions, OWNER, TestHouse, thermostatPolicy } from "../support/house.js";

const ZONE = "Europe/Berlin";

export const holdFor = (hold: string) => ({ "thermostat.set": { ...thermostatPolicy, hold } });

/** Every file of a home on disk, by its path within it. */
export function filesOf(directory: string) {
  const names = readdirSync(directory, { recursive: true, encoding: "utf8" }).filter((name) =>
    name.endsWith(".yaml"),
  );
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(directory, name), "utf8")]));
}

/** A test house with the real rule engine. Prices are set by hand, and an agent's turns are only noted. */
export class RuleHouse extends TestHouse {
  part!: RulesService;
  readonly turns: { rule: string; prompt: string }[] = [];
  private energy: EnergyFacts = {};
  private energyListener = () => {};

  constructor(options: HouseOptions) {
    super({
      ...options,
      wire: (core, files) => {
        const energy = {
          facts: () => this.energy,
          factsAt: () => this.energy,
          onChange: (listener: () => void) => {
            this.energyListener = listener;
            return () => {};
          },
        };
        const startTurn = async (step: { rule: string; prompt: string }) => void this.turns.push(step);
        this.part = wireRules(core, files.rules, { planner: { energy }, agent: () => ({ startTurn }) });
        return [this.part];
      },
    });
  }

  async report(id: string, change: Record<string, number | boolean | string>) {
    this.device(id).report(change);
    await this.settle();
  }

  async setEnergy(facts: EnergyFacts) {
    this.energy = facts;
    this.energyListener();
    await this.settle();
  }

  async reloadRules(rules: unknown) {
    this.write("rules/home.yaml", rules);
    this.part.reload(loadHome(this.directory).rules);
    await this.settle();
  }

  /** Lets time pass up to a local time, such as `"22:00"` or `"2031-01-18 08:00"`. */
  until(moment: string) {
    return this.advance((parseMoment(moment, this.clock.now(), ZONE) as number) - this.clock.now());
  }

  /** What a device was sent for one property, oldest first. */
  sent(id: string, property = id === "living_room" || id === "bathroom" ? "setpoint" : "on") {
    return this.device(id).received.flatMap((params) => params[property] ?? []);
  }

  /** What rules asked for, oldest first, as `2031-01-14 22:00 executed/ok`. */
  asked(device?: string) {
    return this.view
      .activity({ sourceKind: "rule", device, limit: 1000 })
      .reverse()
      .map(({ at, outcome, reason }) => `${formatLocalTime(Date.parse(at), ZONE)} ${outcome}/${reason}`);
  }

  told(event: string) {
    return this.notices.filter((notice) => notice.event === event).map(({ message }) => message);
  }

  status(id: string) {
    return this.part.ruleBook.rules().find((rule) => rule.id === id) as RuleStatus;
  }

  /** Runs one of the service's commands as the server would, with its input and output checked. */
  async call(name: string, input: object = {}, caller: Caller = OWNER) {
    const command = this.part.commands?.find((one) => one.name === name);
    if (!command) throw new Error(`There is no command ${name}.`);
    const output = await command.run(command.input.parse(input), caller, new AbortController().signal);
    await this.settle();
    return command.output.parse(output);
  }
}

export function ruleHouse(options: HouseOptions = {}) {
  return new RuleHouse(options).start();
}
