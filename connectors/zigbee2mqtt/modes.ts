import { own } from "../../src/model/json.js";
import { KINDS, type Property, type State, type Value } from "../../src/model/kinds.js";
import { wordOf } from "../mapping/field.js";
import { plainText } from "../payload.js";
import type { Binding, Message } from "./binding.js";
import { GETTABLE, type Output, SETTABLE } from "./output.js";
import type { Quirks } from "./quirks.js";

type Modes = Record<string, State>;

const MODE = KINDS.thermostat.properties.mode as Property;
/** Marks a device's word that is also one of ours, but does not mean the same. */
const FOREIGN = "device_";

function isOurs(word: string): boolean {
  return MODE.values?.includes(word) ?? false;
}

/** A flag that is set with 1 or 0 is reported as true or false. */
function plainWord(raw: unknown): string | undefined {
  return wordOf(typeof raw === "boolean" ? Number(raw) : raw);
}

/** The modes as exposed. A thermostat with no `off` among them may have a power switch instead. */
function exposedModes(output: Output): Modes {
  const [mode, power] = [output.feature("system_mode"), output.feature("state")];
  const words = mode && mode.access & SETTABLE ? (mode.values ?? []).map(String) : [];
  if (power?.type !== "binary" || !(power.access & SETTABLE) || words.includes("off"))
    return Object.fromEntries(words.map((word) => [word, { system_mode: word }]));
  const on = { state: power.value_on ?? true };
  const running =
    words.length > 0 ? words.map((word) => [word, { system_mode: word, ...on }]) : [["heat", on]];
  return { off: { state: power.value_off ?? false }, ...Object.fromEntries(running) };
}

/** A thermostat's mode, which one key or several may carry. */
export function bindMode(output: Output, quirks: Quirks): Binding | undefined {
  const named = quirks.modes ?? exposedModes(output);
  const modes = Object.entries(named).map(([word, state]) => ({
    word,
    pairs: Object.entries(state).map(([name, wire]): [string, Value] => [output.keyOf(name), wire]),
  }));
  const offered = Object.keys(named).filter(isOurs);
  /** The key whose other values are foreign modes. */
  const mainKey = (modes.find(({ word }) => word !== "off") ?? modes[0])?.pairs[0]?.[0];
  if (!mainKey || offered.length === 0) return undefined;
  const names = [...new Set(Object.values(named).flatMap(Object.keys))];
  const gettable = names.filter((name) => (output.feature(name)?.access ?? 0) & GETTABLE);

  const fitting = (message: Message): string[] => {
    const holds = ([key, wire]: [string, Value]): boolean => plainWord(message[key]) === plainWord(wire);
    // A mode is known by its first key. The others decide between modes, as far as the message has them.
    const near = modes.filter(({ pairs }) => pairs.slice(0, 1).every(holds));
    const exact = near.filter(({ pairs }) => pairs.every((pair) => holds(pair) || !(pair[0] in message)));
    return (exact.length > 0 ? exact : near.slice(0, 1)).map(({ word }) => word);
  };

  return {
    name: "mode",
    property: MODE,
    limits: { values: offered },
    keys: names.map((name) => output.keyOf(name)),
    gettable: gettable.map((name) => output.keyOf(name)),
    read(message, likely = []) {
      const fits = fitting(message);
      if (fits.length > 0) return (likely.find((word) => fits.includes(word as string)) as string) ?? fits[0];
      const word = plainText(message[mainKey]);
      if (word === "") return message[mainKey] === null ? null : undefined;
      return isOurs(word) || own(named, word) ? FOREIGN + word : word;
    },
    write(value) {
      const word = String(value);
      const mode = modes.find((one) => one.word === word);
      if (mode) return Object.fromEntries(mode.pairs);
      if (isOurs(word)) return undefined;
      return { [mainKey]: word.startsWith(FOREIGN) ? word.slice(FOREIGN.length) : word };
    },
  };
}
