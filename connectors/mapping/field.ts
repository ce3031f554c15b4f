import { own } from "../../src/model/json.js";
import {
  type Limits,
  type Property,
  roundToStep,
  toCelsius,
  toFahrenheit,
  type Value,
} from "../../src/model/kinds.js";
import { convert, ourUnit, parseQuantity, UNITS } from "../../src/model/units.js";
import { numberOf } from "../payload.js";
import type { MappedProperty } from "./settings.js";

const BOOLEAN_WORDS: Readonly<Record<string, boolean>> = {
  true: true,
  on: true,
  1: true,
  false: false,
  off: false,
  0: false,
};

/** How wire values are compared: `1` is `"1"`, and `ON` is `on`. */
export function wordOf(raw: unknown): string | undefined {
  return typeof raw === "object" || raw === undefined ? undefined : String(raw).trim().toLowerCase();
}

/** Converts one property between the device's form and ours. */
export class Field {
  private readonly factor: number;
  /** Ours, by the device's word. */
  private readonly table: Map<string | undefined, Value> | undefined;

  /** `property` is undefined for a sensor's reading of no declared type. */
  constructor(
    private readonly rule: MappedProperty,
    private readonly property: Pick<Property, "type" | "unit"> | undefined,
  ) {
    this.factor = (rule.scale ?? 1) * (rule.unit ? UNITS[rule.unit][1] : 1);
    this.table =
      rule.values &&
      new Map(
        Object.entries(rule.values).flatMap(([ours, theirs]) =>
          [theirs].flat().map((word) => [wordOf(word), this.typed(ours)] as const),
        ),
      );
  }

  /** Undefined for what this property cannot be. */
  read(raw: unknown): Value | undefined {
    if (raw === null && this.rule.null_means !== undefined) return this.read(this.rule.null_means);
    const word = wordOf(raw);
    if (word === undefined) return undefined;
    if (this.table) return this.table.get(word);
    const { scale, unit, invert } = this.rule;
    const amount = this.amountOf(raw);
    const type = this.property?.type ?? (amount !== undefined || scale || unit ? "number" : typeof raw);
    if (type === "string") return String(raw);
    if (type === "boolean") {
      const flag = own(BOOLEAN_WORDS, word);
      return flag !== undefined && invert ? !flag : flag;
    }
    // With no unit to convert to, the home judges such text by the reading's name.
    if (amount === undefined)
      return !unit && !this.property?.unit && parseQuantity(raw)?.unit ? String(raw) : undefined;
    const ours = this.flip(amount);
    if (!Number.isFinite(ours)) return undefined;
    // A brightness of 128 in 255 is the 50 % that was asked for.
    return this.property?.unit === "%" && this.isFinerThanShown() ? Math.round(ours) : ours;
  }

  /** Undefined for a value that the table lacks. */
  write(value: Value): Value | undefined {
    const { values, command_values, invert, unit, step } = this.rule;
    const table = command_values ?? values;
    if (table) return [own(table, String(value))].flat()[0];
    if (typeof value !== "number") return invert && typeof value === "boolean" ? !value : value;
    const amount = (unit === "°F" ? toFahrenheit(this.flip(value)) : this.flip(value)) / this.factor;
    return roundToStep(amount, step ?? (unit === "°F" ? 1 / this.factor : 1e-9));
  }

  /** What the mapping implies for the values that the device can take. */
  limits(): Limits {
    const { values, command_values, unit, step } = this.rule;
    const table = command_values ?? values;
    if (table) return this.property?.type === "string" ? { values: Object.keys(table) } : {};
    if (unit === "°F") return { fahrenheit_step: step ? numberOf(step, this.factor) : 1 };
    return step && !this.isFinerThanShown() ? { step: numberOf(step, this.factor) } : {};
  }

  /** In our unit. Text that names its own unit is taken at its word, whatever the mapping says. */
  private amountOf(raw: unknown): number | undefined {
    const { scale, unit, invert } = this.rule;
    const named = parseQuantity(raw);
    if (!named?.unit) {
      const amount = numberOf(raw, this.factor);
      return amount !== undefined && unit === "°F" ? toCelsius(amount) : amount;
    }
    const wanted = this.property?.unit ?? (unit && ourUnit(unit));
    if (wanted) return convert(named.amount, named.unit, wanted);
    if (own(UNITS, named.unit) && (scale || invert))
      return convert(named.amount, named.unit, ourUnit(named.unit));
    return scale || invert ? numberOf(named.amount, this.factor) : undefined;
  }

  private isFinerThanShown(): boolean {
    return this.property?.unit === "%" && this.rule.step !== undefined && this.rule.step * this.factor < 1;
  }

  private flip(amount: number): number {
    if (!this.rule.invert) return amount;
    return roundToStep((this.property?.unit === "%" ? 100 : 0) - amount, 1e-9);
  }

  /** YAML keys are text, whatever they stand for. */
  private typed(key: string): Value {
    if (this.property?.type === "string") return key;
    return key === "true" || key === "false" ? key === "true" : (numberOf(key) ?? key);
  }
}
