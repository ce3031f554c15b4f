import type { Device } from "../model/device.js";
import { isRecord, own } from "../model/json.js";
import { isActionFor, KINDS, type Kind, kindOfAction, namesDevice } from "../model/kinds.js";
import {
  GRID_CHARGE,
  type Policy,
  type PolicyEntry,
  type PolicyFile,
  type PolicyLayer,
} from "../model/policy.js";
import type { LoadedFile } from "../model/problem.js";
import { sourceKind } from "../model/source.js";
import { didYouMean } from "../model/suggest.js";
import { layersOf, type PlacedLayer, resolvePolicy } from "./resolve.js";

interface Subject {
  action: string;
  /** The kind of device that it commands. */
  kind: Kind | undefined;
  policy: Policy;
  layers: readonly PlacedLayer[];
  table: PolicyFile;
}

/** A policy error. It is reported at the strongest layer that sets one of `keys`, the keys that cause it. */
interface Fault {
  keys: readonly (keyof PolicyLayer)[];
  sentence: string;
}

function* autonomyFaults({ kind, policy: { tier, undo, caps }, layers }: Subject): Generator<Fault> {
  if (tier === 0 && kind) {
    yield {
      keys: ["tier"],
      sentence: "commands a device, so it cannot be tier 0, which is for reads. Use tier 1, 2 or 3.",
    };
  }
  if ((tier === 1 || tier === 2) && !undo) {
    const fix = kind
      ? '"undo: restore"'
      : 'a compensating "undo", or "undo: not_needed" if it changes nothing';
    yield {
      keys: ["tier"],
      sentence: `is tier ${tier}, so it runs by itself, but has no undo. Add ${fix}, or use tier 3.`,
    };
  }
  if (undo === "not_needed" && kind) {
    yield { keys: ["undo"], sentence: 'commands a device, so it needs a real undo. Write "undo: restore".' };
  }
  if (tier === 2 && caps.length === 0) {
    yield {
      keys: ["tier", "caps"],
      sentence: 'is tier 2, but has no cap. Add one, such as "caps: [{ count: 20, per: day }]".',
    };
  }
  if (tier === 0 && caps.length > 0) {
    yield {
      keys: ["tier", "caps", "budgets"],
      sentence: "is tier 0, which no cap limits. Use tier 2, or remove the cap.",
    };
  }
  const money = layers.some(({ layer }) => layer.money);
  if (money && layers.findLast(({ layer }) => layer.tier !== undefined)?.layer.tier !== 3) {
    yield { keys: ["tier"], sentence: "is about money, which always waits for a person. Use tier 3." };
  }
  if (money && layers.findLast(({ layer }) => layer.money !== undefined)?.layer.money === false) {
    yield {
      keys: ["money"],
      sentence: 'is about money, and no override changes that. Remove "money: false".',
    };
  }
}

function* costFaults({ kind, policy: { caps, cost, params } }: Subject): Generator<Fault> {
  if (cost === undefined) {
    if (caps.some(({ unit }) => unit === "amount")) {
      yield {
        keys: ["caps", "budgets"],
        sentence: 'has an amount cap, but no cost. Add "cost" with the parameter that holds the amount.',
      };
    }
  } else if (
    !(cost === GRID_CHARGE && kind && KINDS[kind].gridDraw) &&
    !own(params, cost.split(".")[0] ?? "")
  ) {
    const hint = didYouMean(cost, [...Object.keys(params), GRID_CHARGE]) || ' List it under "params".';
    yield {
      keys: ["cost"],
      sentence: `takes its cost from "${cost}", which is not one of its parameters.${hint}`,
    };
  }
}

function* compensationFaults({ kind, policy: { undo, params }, table }: Subject): Generator<Fault> {
  if (typeof undo !== "object") return;
  const fault = (sentence: string): Fault => ({
    keys: ["undo"],
    sentence: `has an undo by "${undo.action}", ${sentence}`,
  });
  const entry = own(table.actions, undo.action);
  if (!entry)
    yield fault(`which is not listed.${didYouMean(undo.action, Object.keys(table.actions)) || " List it."}`);
  else if (entry.money)
    yield fault("which is about money, and an undo asks no owner. Use tier 3 with no undo.");
  else if (entry.tier === 0)
    yield fault("which is a read, and takes nothing back. Name an action that does.");
  else if (kindOfAction(undo.action) !== kind)
    yield fault("which is not for the same kind of device. Name one that is.");
  for (const value of Object.values(undo.params)) {
    if (isRecord(value) && typeof value.param === "string" && !own(params, value.param)) {
      yield fault(`which takes the parameter "${value.param}" that this action does not list.`);
    }
  }
}

/** Finds unknown budgets and properties, and misplaced device keys, in one layer. Yields a path and a message. */
function* unknownNames(
  layer: PolicyLayer,
  action: string,
  table: PolicyFile,
): Generator<[PropertyKey[], string]> {
  const kind = kindOfAction(action);
  for (const [index, name] of (layer.budgets ?? []).entries()) {
    if (own(table.budgets, name)) continue;
    const hint = didYouMean(name, Object.keys(table.budgets)) || ' Define it under a top-level "budgets".';
    yield [["budgets", index], `uses the budget "${name}", which is not defined.${hint}`];
  }
  if (!kind) {
    if (!namesDevice(action) && layer.caps?.some(({ each }) => each))
      yield [["caps"], 'commands no device. Remove "each: device".'];
    for (const key of ["max_move", "min_interval"] as const) {
      if (layer[key]) yield [[key], `has "${key}", which only limits a device. Remove it.`];
    }
    return;
  }
  const { properties } = KINDS[kind];
  const writable = Object.keys(properties).filter((name) => properties[name]?.writable);
  for (const key of ["params", "max_move"] as const) {
    for (const name of Object.keys(layer[key] ?? {}).filter((one) => !writable.includes(one))) {
      const hint = didYouMean(name, writable) || ` Use one of: ${writable.join(", ")}.`;
      yield [[key, name], `limits "${name}", which a ${kind} cannot be set to.${hint}`];
    }
  }
}

function entryProblems(
  file: LoadedFile<PolicyFile>,
  action: string,
  entry: PolicyEntry,
  table: PolicyFile,
  devices: readonly Device[] | undefined,
): string[] {
  const kind = kindOfAction(action);
  const problems: string[] = [];
  const report = (within: readonly string[], path: readonly PropertyKey[], sentence: string): void => {
    const name = within.length > 0 ? `${action}, under ${within.join(".")},` : action;
    problems.push(file.problem(["actions", action, ...within, ...path], `${name} ${sentence}`));
  };
  const overridden = Object.keys(entry.devices ?? {});
  const ofKind = devices?.filter((device) => isActionFor(action, device)).map(({ id }) => id) ?? overridden;
  for (const id of overridden.filter((one) => !ofKind.includes(one))) {
    const hint = didYouMean(id, ofKind) || " Remove the override, or add the device to the config.";
    report(
      [],
      ["devices", id],
      `has an override for "${id}", which is not a device that it commands.${hint}`,
    );
  }
  // An override can break a sound entry, so every combination is judged as the door will see it.
  for (const device of [undefined, ...overridden]) {
    for (const source of [undefined, ...sourceKind.options]) {
      const layers = layersOf(entry, source, device);
      const subject = { action, kind, layers, table, policy: resolvePolicy(action, layers, table.budgets) };
      for (const { keys, sentence } of [autonomyFaults, costFaults, compensationFaults].flatMap((find) => [
        ...find(subject),
      ])) {
        const culprit = layers.findLast(({ layer }) => keys.some((key) => layer[key] !== undefined));
        report(
          culprit?.path ?? [],
          keys.filter((key) => culprit?.layer[key] !== undefined).slice(0, 1),
          sentence,
        );
      }
      for (const { path, layer } of layers) {
        for (const [within, sentence] of unknownNames(layer, action, table)) report(path, within, sentence);
      }
    }
  }
  return [...new Set(problems)];
}

function duplicateProblems(files: readonly LoadedFile<PolicyFile>[], section: keyof PolicyFile): string[] {
  return files.flatMap((file) =>
    Object.keys(file.content[section]).flatMap((name) => {
      const first = files.find(({ content }) => own<unknown>(content[section], name));
      return first === file
        ? []
        : [file.problem([section, name], `${name} is also in ${first?.name}. Keep one of the two.`)];
    }),
  );
}

/** Finds the policy errors that the schema cannot. `table` is all the files merged. */
export function policyProblems(
  files: readonly LoadedFile<PolicyFile>[],
  table: PolicyFile,
  devices: readonly Device[] | undefined,
): string[] {
  return [
    ...duplicateProblems(files, "actions"),
    ...duplicateProblems(files, "budgets"),
    ...files.flatMap((file) =>
      Object.entries(file.content.actions).flatMap(([action, entry]) =>
        entryProblems(file, action, entry, table, devices),
      ),
    ),
  ];
}
