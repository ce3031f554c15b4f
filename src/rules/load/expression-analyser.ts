import type { ASTNode } from "@marcbachmann/cel-js";
import type { Device } from "../../model/device.js";
import { own } from "../../model/json.js";
import { absent, type House } from "./house.js";
import { type Field, type Fields, fieldsOf, HOUSE_FIELDS, propertyFault } from "./vocabulary.js";

const LOOPS = ["all", "exists", "exists_one", "map", "filter"];
const COMPARISONS = ["==", "!=", "<", "<=", ">", ">=", "in"];
const MAX_LOOP_DEPTH = 2;

export const ROOTS = ["home", "group", "room", "it", "now", "sun", "energy", "weather"] as const;
export type Root = (typeof ROOTS)[number];

export type Complain = (sentence: string, offset: number) => never;

function childrenOf({ args }: ASTNode): ASTNode[] {
  return [args].flat(3).filter((item): item is ASTNode => typeof item === "object" && !!item && "op" in item);
}

/** The two halves of `a.b` or `a["b"]`. */
function selection(node: ASTNode): { from: ASTNode; name: string } | undefined {
  if (node.op === ".") return { from: node.args[0], name: node.args[1] };
  if (node.op !== "[]") return undefined;
  const [from, key] = node.args;
  return key.op === "value" && typeof key.args === "string" ? { from, name: key.args } : undefined;
}

/** Walks an expression to learn what it reads, and finds the mistakes that CEL's own check lets through. */
export class ExpressionAnalyser {
  readonly roots = new Set<Root>();
  readonly home = new Map<string, Device>();
  readonly group = new Map<string, Device[]>();
  readonly room = new Map<string, Device[]>();
  /** Each `device.property` that it names. */
  readonly values = new Set<string>();
  /** Each value of `now`, `sun`, `energy` and `weather` that it names. */
  readonly houseValues = new Set<string>();
  /** Those of `values` that the expression tests with `has()`, and so can do without. */
  readonly tested = new Set<string>();
  /** The end offset of each integer literal, where `.0` is to be added. */
  readonly integerEnds: number[] = [];
  /** The variables of the loops that the walk is in, with the devices that each runs over. */
  private readonly loops: { name: unknown; over?: Device[] }[] = [];

  constructor(
    private readonly house: House,
    private readonly it: Device | undefined,
    private readonly complain: Complain,
  ) {}

  walk(node: ASTNode): void {
    if (this.devicesAt(node) || this.fieldAt(node)) return;
    const root = this.rootAt(node);
    if (root) this.complain(`"${root}" must be followed by a dot and a name.`, node.start);
    if (node.op === "id" && !this.loops.some(({ name }) => name === node.args)) {
      const hint = this.house.devices.has(node.args) && `Write home.${node.args} for that device.`;
      this.complain(hint || `${absent("name", node.args, ROOTS)} Text needs quotes.`, node.start);
    }
    if (node.op === "value" && /^\d+$/.test(node.input.slice(node.start, node.end)))
      this.integerEnds.push(node.end);
    if (COMPARISONS.includes(node.op)) this.checkComparison(childrenOf(node));
    if (node.op === "call" && node.args[0] === "has") this.noteTested(node.args[1]);
    if (node.op === "rcall") this.walkMethod(node.args, node.start);
    else if (node.op === "[]") this.walkKeepingIntegers(...node.args);
    else for (const child of childrenOf(node)) this.walk(child);
  }

  private walkMethod([method, receiver, rest]: [string, ASTNode, ASTNode[]], start: number): void {
    if (method === "matches") {
      this.complain("matches() can stall the daemon. Use contains(), startsWith() or endsWith().", start);
    }
    if (!LOOPS.includes(method)) {
      this.walkKeepingIntegers(receiver, ...rest);
      return;
    }
    if (this.loops.length === MAX_LOOP_DEPTH)
      this.complain(`Loops nest ${MAX_LOOP_DEPTH} deep at most.`, start);
    this.walk(receiver);
    this.loops.push({ name: rest[0]?.args, over: this.devicesAt(receiver) });
    for (const part of rest) this.walk(part);
    this.loops.pop();
  }

  private noteTested([argument]: ASTNode[]): void {
    const { from, name } = (argument && selection(argument)) ?? {};
    for (const { id } of (from && this.devicesAt(from)) ?? []) this.tested.add(`${id}.${name}`);
  }

  /** Walks a call or an index without noting its literal arguments, since positions must stay integers. */
  private walkKeepingIntegers(receiver: ASTNode, ...positions: ASTNode[]): void {
    this.walk(receiver);
    for (const position of positions) if (position.op !== "value") this.walk(position);
  }

  private rootAt(node: ASTNode): Root | undefined {
    if (node.op !== "id" || this.loops.some(({ name }) => name === node.args)) return undefined;
    const root = ROOTS.find((name) => name === node.args);
    if (root) this.roots.add(root);
    return root;
  }

  /** The devices that a node stands for: one, a group or a room, or those that a loop's variable runs over. */
  private devicesAt(node: ASTNode): Device[] | undefined {
    if (this.rootAt(node) === "it") {
      return [this.it ?? this.complain('"it" is known only in a rule with "each".', node.start)];
    }
    if (node.op === "id") return this.loops.findLast(({ name }) => name === node.args)?.over;
    const { from, name = "" } = selection(node) ?? {};
    const root = from && this.rootAt(from);
    const at = node.end - name.length;
    if (root === "home") {
      const { devices } = this.house;
      const device = devices.get(name) ?? this.complain(absent("device", name, devices.keys()), at);
      this.home.set(name, device);
      return [device];
    }
    if (root !== "group" && root !== "room") return undefined;
    const members =
      this.house[root].get(name) ?? this.complain(absent(root, name, this.house[root].keys()), at);
    this[root].set(name, members);
    return members;
  }

  /** The property that a node reads. That of a sensor with no declared readings has no known type. */
  private fieldAt(node: ASTNode): Partial<Field> | undefined {
    const { from, name = "" } = selection(node) ?? {};
    if (!from) return undefined;
    const at = node.end - name.length;
    const devices = this.devicesAt(from);
    if (devices) {
      const faults = devices.map((device) => propertyFault(device, name));
      if (faults[0] && faults.every(Boolean)) this.complain(faults[0], at);
      for (const { id } of devices) this.values.add(`${id}.${name}`);
      return (devices.length === 1 && own(fieldsOf(devices), name)) || {};
    }
    const root = this.rootAt(from);
    const fields = root && own<Fields>(HOUSE_FIELDS, root);
    if (!fields) return undefined;
    this.houseValues.add(`${root}.${name}`);
    if (root === "sun" && !this.house.settings.location) this.complain(NEEDS_LOCATION, from.start);
    if (root === "weather" && !this.house.settings.weather) {
      const hint = this.house.devices.has(root) ? " Write home.weather for the device." : "";
      this.complain(`The weather needs a "weather" section in config/hearthgate.yaml.${hint}`, from.start);
    }
    return (
      own(fields, name) ?? this.complain(absent(`value of ${root} called`, name, Object.keys(fields)), at)
    );
  }

  /** Reports a comparison with text that the property can never equal, which is likely a typo. */
  private checkComparison(sides: ASTNode[]): void {
    const { values, form } = sides.map((side) => this.fieldAt(side)).find(Boolean) ?? {};
    for (const { op, args, start } of sides.flatMap((side) => (side.op === "list" ? side.args : side))) {
      if (op !== "value" || typeof args !== "string") continue;
      if (values && !values.includes(args)) this.complain(absent("value", args, values), start);
      if (form && !form.pattern.test(args))
        this.complain(`Write "${args}" in the form "${form.example}".`, start);
    }
  }
}

export const NEEDS_LOCATION =
  'The sun needs a "location" in config/hearthgate.yaml. Add its latitude and longitude.';
