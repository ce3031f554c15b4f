import type { Property, Value } from "../../src/model/kinds.js";
import { saysUnknown } from "../../src/model/units.js";
import { numberOf, plainText } from "../payload.js";
import type { MappedProperty } from "./settings.js";

/** Marks a device's word that is also one of ours, though its mapping does not say that they mean the same. */
const PREFIX = "device_";
const WORD = /^[\p{L}\p{N}_ ./+-]{1,48}$/u;

/** Names the modes that a mapping's table lacks, so that an undo can send them back, also after a restart. */
export class ForeignModes {
  constructor(
    private readonly rule: MappedProperty,
    private readonly property: Property,
  ) {}

  /** Undefined for what cannot be a mode. */
  read(raw: unknown): string | undefined {
    const word = plainText(raw).trim();
    if (!WORD.test(word) || saysUnknown(word)) return undefined;
    return this.isOurs(word) || word.startsWith(PREFIX) ? PREFIX + word : word;
  }

  /** Undefined where commands have words of their own: the reported word could mean something else there. */
  write(mode: Value): Value | undefined {
    const { values = {}, command_values } = this.rule;
    if (typeof mode !== "string" || this.isOurs(mode) || command_values) return undefined;
    const word = mode.startsWith(PREFIX) ? mode.slice(PREFIX.length) : mode;
    const [sample] = Object.values(values).flat();
    if (typeof sample === "boolean" && (word === "true" || word === "false")) return word === "true";
    return typeof sample === "number" ? (numberOf(word) ?? word) : word;
  }

  private isOurs(word: string): boolean {
    return this.property.values?.includes(word) ?? false;
  }
}
