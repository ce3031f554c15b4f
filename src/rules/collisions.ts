import { actionStepsOf, type Rule } from "./rule.js";

/** The values that a rule leases, by `device.property`. A computed value counts as different from any other. */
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

/** A `file:line:column: sentence` warning for each pair of equal-ranked `while` rules that set a value differently. */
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
