import type { ASTNode } from "@marcbachmann/cel-js";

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
export function clausesOf(node: ASTNode): string[] {
  return node.op === "&&" || node.op === "||" ? node.args.flatMap(clausesOf) : [textOf(node)];
}
