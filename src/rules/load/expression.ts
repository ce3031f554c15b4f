import type { Environment, ParseResult } from "@marcbachmann/cel-js";
import type { Device } from "../../model/device.js";
import { own } from "../../model/json.js";
import type { Value } from "../../model/kinds.js";
import type { KeyPath } from "../../model/problem.js";
import type { ConditionPart } from "../../model/rules.js";
import { ENERGY, type Facts, joinReads, TIME, WEATHER } from "../facts.js";
import { cel } from "../libraries.js";
import type { Formula } from "../rule.js";
import { clausesOf } from "./clauses.js";
import { comparisonOf } from "./comparison.js";
import { type Complain, ExpressionAnalyser, ROOTS } from "./expression-analyser.js";
import { type House, RuleFault } from "./house.js";
import { readingOf, rounded } from "./readings.js";
import { baseEnvironment, celFields, celShape, HOUSE_FIELDS } from "./vocabulary.js";

const OPEN_DEVICE = "map<string, dyn>";
const TYPE_WORDS = { bool: "true or false", double: "a number", string: "text" } as const;
export type CelType = keyof typeof TYPE_WORDS;

/** Where an expression is written, and the device that `it` stands for there. */
export interface Place {
  path: KeyPath;
  it: Device | undefined;
  /** Where it starts within a longer text. */
  offset?: number;
}

export interface Expression<Answer> extends Formula<Answer> {
  /** Each `device.property` that it names. */
  values: ReadonlySet<string>;
  /** Each value of `now`, `sun`, `energy` and `weather` that it names. */
  houseValues: ReadonlySet<string>;
}

function complainAt({ path, offset = 0 }: Place): Complain {
  return (sentence, at) => {
    throw new RuleFault(path, sentence, offset + at);
  };
}

/** Turns CEL into formulas. All is checked against the house's types, then run on plain live values. */
export class Expressions {
  private running?: Environment;
  private checking?: { environment: Environment; itTypes: Map<string, string> };
  private readonly checkers = new Map<string, Environment>();

  constructor(private readonly house: House) {}

  condition(text: string, place: Place): Expression<boolean> {
    let clauses: ((facts: Facts) => ConditionPart)[] | undefined;
    const parts = (facts: Facts): ConditionPart[] => {
      // Most conditions are never explained, so their parts are compiled on first use.
      clauses ??= clausesOf(this.parse(text, complainAt(place)).ast).map(({ text, join }) => {
        const part = this.part(text, place);
        return (now) => ({ ...part(now), ...(join && { join }) });
      });
      return clauses.map((clause) => clause(facts));
    };
    return { ...(this.compile(text, place, "bool") as Expression<boolean>), parts };
  }

  private part(text: string, place: Place): (facts: Facts) => ConditionPart {
    const { evaluate, values, houseValues } = this.compile(text, place, "bool") as Expression<boolean>;
    const { devices } = this.house;
    const test = comparisonOf(this.parse(text, complainAt(place)).ast, place.it?.id);
    return (facts) => ({
      text: text.replace(/\s+/g, " "),
      value: evaluate(facts),
      test,
      readings: [
        ...[...values].flatMap((name) => {
          const [id = "", property = ""] = name.split(".");
          return readingOf(devices.get(id) as Device, property, facts);
        }),
        ...[...houseValues].map((name) => {
          const [root, field] = name.split(".") as [keyof typeof HOUSE_FIELDS, string];
          return { name, value: rounded(own<Value | undefined>({ ...facts[root]() }, field)) };
        }),
      ],
    });
  }

  /** Compiles text with `{{ CEL }}` in it. An unknown value is shown as "unknown". */
  template(text: string, place: Place): Formula<string> {
    let offset = 0;
    const parts = text.split(/\{\{(.*?)\}\}/s).map((part, index) => {
      const compiled = index % 2 === 0 ? part : this.compile(part, { ...place, offset });
      offset += part.length + 2;
      return compiled;
    });
    return {
      reads: joinReads(parts.filter((part) => typeof part !== "string")),
      evaluate: (facts) =>
        parts.map((part) => (typeof part === "string" ? part : show(part.evaluate(facts)))).join(""),
    };
  }

  compile(text: string, place: Place, wanted?: CelType): Expression<Value> {
    const { it } = place;
    const complain = complainAt(place);
    const analyser = new ExpressionAnalyser(this.house, it, complain);
    analyser.walk(this.parse(text, complain).ast);

    // CEL treats 20 and 20.0 as different types, and 7 / 2 as 3. Users do not expect that, so integers get a ".0".
    const ends = [...new Set(analyser.integerEnds)].sort((a, b) => a - b);
    const source = ends.reduceRight((sum, end) => `${sum.slice(0, end)}.0${sum.slice(end)}`, text);
    const asWritten = (at: number): number =>
      at - 2 * ends.filter((end, index) => end + 2 * index < at).length;

    const { error, type = "" } = this.checker(it).check(source);
    if (error) complain(`The types do not fit: ${error.summary}.`, asWritten(error.range?.start ?? 0));
    const given = type === "int" ? "double" : type;
    if (given !== "dyn" && (wanted ? given !== wanted : !Object.hasOwn(TYPE_WORDS, given))) {
      const hint = /^Device|^map/.test(given) ? " Add the property, such as .on or .value." : "";
      complain(`This must give ${wanted ? TYPE_WORDS[wanted] : "a single value"}.${hint}`, 0);
    }
    return formulaOf(this.parse(source, complain), analyser, it, wanted);
  }

  private parse(text: string, complain: Complain): ParseResult {
    this.running ??= ROOTS.reduce(
      (sum, root) => sum.registerVariable(root, "dyn"),
      baseEnvironment().clone(),
    );
    try {
      return this.running.parse(text);
    } catch (error) {
      if (!(error instanceof cel().ParseError)) throw error;
      return complain(`This is not valid CEL. ${error.summary}.`, error.range?.start ?? 0);
    }
  }

  private checker(it: Device | undefined): Environment {
    this.checking ??= declareHouse(this.house);
    const type = this.checking.itTypes.get(it?.id ?? "") ?? "dyn";
    const checker = this.checkers.get(type) ?? this.checking.environment.clone().registerVariable("it", type);
    this.checkers.set(type, checker);
    return checker;
  }
}

function declareHouse(house: House): { environment: Environment; itTypes: Map<string, string> } {
  const environment = baseEnvironment().clone();
  const names = new Map<string, string>();
  const typeOf = (devices: readonly Device[]): string => {
    const fields = celShape(devices);
    if (!fields) return OPEN_DEVICE;
    const key = JSON.stringify(fields);
    const name = names.get(key) ?? `Device${names.size}`;
    if (!names.has(key)) environment.registerType(name, { fields });
    names.set(key, name);
    return name;
  };
  const itTypes = new Map([...house.devices].map(([id, device]) => [id, typeOf([device])]));
  environment.registerVariable({ name: "home", schema: Object.fromEntries(itTypes) });
  for (const name of ["group", "room"] as const) {
    const lists = [...house[name]].map(([key, members]) => [key, `list<${typeOf(members)}>`]);
    environment.registerVariable({ name, schema: Object.fromEntries(lists) });
  }
  for (const [name, fields] of Object.entries(HOUSE_FIELDS)) {
    environment.registerVariable({ name, schema: celFields(fields) });
  }
  return { environment, itTypes };
}

function formulaOf(
  run: ParseResult,
  analyser: ExpressionAnalyser,
  it: Device | undefined,
  wanted?: CelType,
): Expression<Value> {
  const { roots, home, group, room, values } = analyser;
  const devices = [...home.values(), ...group.values(), ...room.values(), it && roots.has("it") ? it : []];
  const reads = new Set(devices.flat().map(({ id }) => id));
  if (roots.has("now") || roots.has("sun")) reads.add(TIME);
  if (roots.has("energy")) reads.add(ENERGY);
  if (roots.has("weather")) reads.add(WEATHER);

  const lists = (sets: Map<string, Device[]>, facts: Facts): Map<string, unknown> =>
    new Map([...sets].map(([name, members]) => [name, members.map(({ id }) => facts.device(id))]));
  const gather = {
    home: (facts: Facts) => new Map([...home.keys()].map((id) => [id, facts.device(id)])),
    group: (facts: Facts) => lists(group, facts),
    room: (facts: Facts) => lists(room, facts),
    it: (facts: Facts) => facts.device(it?.id ?? ""),
    now: (facts: Facts) => facts.now(),
    sun: (facts: Facts) => facts.sun(),
    energy: (facts: Facts) => facts.energy(),
    weather: (facts: Facts) => facts.weather(),
  };
  return {
    reads,
    values,
    houseValues: analyser.houseValues,
    needs: () => [...values].filter((value) => !analyser.tested.has(value)),
    evaluate(facts) {
      const context: Record<string, unknown> = {};
      for (const root of roots) context[root] = gather[root](facts);
      try {
        return asValue(run(context), wanted);
      } catch {
        // CEL throws for a value that is missing, unless the rest decides the answer without it.
        return undefined;
      }
    },
  };
}

function asValue(answer: unknown, wanted: CelType | undefined): Value | undefined {
  const fits = (type: CelType): boolean => (wanted ?? type) === type;
  if (typeof answer === "boolean") return fits("bool") ? answer : undefined;
  if (typeof answer === "string") return fits("string") ? answer : undefined;
  const amount = typeof answer === "bigint" ? Number(answer) : answer;
  return typeof amount === "number" && Number.isFinite(amount) && fits("double") ? amount : undefined;
}

function show(value: Value | undefined): string {
  return String(rounded(value) ?? "unknown");
}
