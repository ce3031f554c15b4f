import type { ASTNode } from "@marcbachmann/cel-js";
import type { Value } from "../../model/kinds.js";
import { COMPARISONS, type ConditionPart } from "../../model/rules.js";

const MIRRORED = { "==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<=" } as const;

function pathOf(node: ASTNode): string[] | undefined {
  if (node.op === "id") return [node.args];
  if (node.op !== ".") return undefined;
  const start = pathOf(node.args[0]);
  return start && [...start, node.args[1]];
}

/** The name of the reading that a node stands for: `lounge.temperature` for `home.lounge.temperature`. */
function nameOf(node: ASTNode, it: string | undefined): string | undefined {
  const [root, ...rest] = pathOf(node) ?? [];
  const path = root === "home" ? rest : [root === "it" ? it : root, ...rest];
  return path.length === 2 ? path.join(".") : undefined;
}

function literalOf(node: ASTNode): Value | undefined {
  if (node.op === "-_") {
    const amount = literalOf(node.args);
    return typeof amount === "number" ? -amount : undefined;
  }
  if (node.op !== "value") return undefined;
  const given = typeof node.args === "bigint" ? Number(node.args) : node.args;
  return typeof given === "number" || typeof given === "string" || typeof given === "boolean"
    ? given
    : undefined;
}

/** A part of a condition as one comparison, which can be put in words. Undefined if it does more than that. */
export function comparisonOf(node: ASTNode, it: string | undefined): ConditionPart["test"] {
  const bare = nameOf(node.op === "!_" ? node.args : node, it);
  if (bare) return { name: bare, is: "==", value: node.op !== "!_" };
  const is = COMPARISONS.find((one) => one === node.op);
  if (!is) return undefined;
  const sides = node.args as [ASTNode, ASTNode];
  const [name, other] = sides.map((side) => nameOf(side, it));
  const [left, right] = sides.map(literalOf);
  if (name && other) return { name, is, other };
  if (name && right !== undefined) return { name, is, value: right };
  return other && left !== undefined ? { name: other, is: MIRRORED[is], value: left } : undefined;
}
