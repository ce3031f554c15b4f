import { actionStepsOf, type Formula, type Rule } from "./rule.js";

function valuesOf(formula: Formula<unknown> | undefined): readonly string[] {
  return formula?.needs?.() ?? [];
}

/** Each `device.property` that a rule's conditions, triggers or computed values read. */
function valuesReadBy(rule: Rule): Set<string> {
  const inBodies = [...rule.bodies.values()].flatMap((body) => {
    if (body.kind === "timetable") return valuesOf(body.guard);
    if (body.kind === "while") return [body.condition, body.until].flatMap(valuesOf);
    const inTriggers = body.triggers.flatMap((trigger) => {
      if (trigger.type !== "state") return [];
      const { watches, condition } = trigger;
      return watches ? `${watches.device}.${watches.property}` : valuesOf(condition);
    });
    return [...valuesOf(body.guard), ...inTriggers];
  });
  const inSteps = actionStepsOf(rule).flatMap(({ computed }) => Object.values(computed).flatMap(valuesOf));
  return new Set([...inBodies, ...inSteps]);
}

/** A warning for each property that a rule reads and its device never reports. `unreported` is by device. */
export function unreportedReads(rule: Rule, unreported: ReadonlyMap<string, readonly string[]>): string[] {
  return [...valuesReadBy(rule)].flatMap((value) => {
    const [device = "", property = ""] = value.split(".");
    if (!unreported.get(device)?.includes(property)) return [];
    return rule.locate(
      `It reads ${value}, which ${device} never reports, so that value is always unknown. ` +
        `Read another property, leave ${device} out of the rule or its group, or map "${property}" if the device has it.`,
    );
  });
}
