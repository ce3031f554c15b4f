import type { ASTNode } from "@marcbachmann/cel-js";
import type { ConditionPart } from "../../model/rules.js";

type Clause = Pick<ConditionPart, "text" | "join">;

/** A node's own range leaves out the brackets around its first and last operands, as in `(a + b) * 2`. */
function textOf({ input, start, end }: ASTNode): string {
  const text = input.slice(start, end);
  let [depth, lowest] = [0, 0];
  for (const mark of text.replace(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\/\/.*/g, "")) {
    depth += mark === "(" ? 1 : mark === ")" ? -1 : 0;
    lowest = Math.min(lowest, depth);
  }
  return "(".repeat(-lowest) + text + ")".repeat(depth - lowest);
}

/** The parts of a condition that `&&` and `||` join, in the order in which they are written. */
export function clausesOf(node: ASTNode, around?: Clause["join"]): Clause[] {
  if (node.op !== "&&" && node.op !== "||") return [{ text: textOf(node) }];
  const word = node.op === "&&" ? "and" : "or";
  const join = { word, depth: around ? around.depth + Number(around.word !== word) : 0 } as const;
  const [left = [], right = []] = node.args.map((side) => clausesOf(side, join));
  return [...left, ...right.map((clause, index) => (index === 0 ? { ...clause, join } : clause))];
}
