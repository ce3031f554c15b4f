import { actionStepsOf, type Rule } from "./rule.js";

/** By `device.property`: what a rule leases it at. A computed value equals no other. */
function leasedValues(rule: Rule): Map<string, unknown> {
  return new Map(
    actionStepsOf(rule).flatMap(({ request: { device, params }, computed }) =>
      device
        ? Object.entries({ ...params, ...computed }).map(
            ([name, value]) => [`${device}.${name}`, value] as const,
          )
        : [],
    ),
  );
}

/** `file:line:column: sentence` for each two `while` rules that can want one value apart, with no order between them. */
export function collisions(rules: readonly Rule[]): string[] {
  const standing = rules
    .filter(({ kind }) => kind === "while")
    .map((rule) => ({ rule, values: leasedValues(rule) }));
  return standing.flatMap(({ rule, values }, index) =>
    standing.slice(0, index).flatMap((other) => {
      if (rule.protective !== other.rule.protective || (rule.priority ?? 0) !== (other.rule.priority ?? 0))
        return [];
      const [shared] =
        [...values].find(([name, value]) => other.values.has(name) && other.values.get(name) !== value) ?? [];
      if (!shared) return [];
      return rule.locate(
        `It and the rule "${other.rule.id}" can both want ${shared}, and then the later to start wins. Give one a higher "priority".`,
      );
    }),
  );
}
