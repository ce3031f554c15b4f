import { z } from "zod";
import type { ClimateStatus, Week } from "../../model/climate.js";
import { WEEKDAYS } from "../../model/duration.js";
import { formatLocalTime } from "../../model/local-time.js";
import type { RuleBook } from "../../model/rules.js";
import { typedRule } from "../guards/typed-rule.js";
import { type ActionTool, handling, takes, text } from "./action-tool.js";

/** In characters, for the weeks and for the rules. */
const MAX_LENGTH = 3000;
const MAX_NAMED = 100;

export interface ScheduleParts {
  ruleBook: Pick<RuleBook, "rules" | "written">;
  climate(): ClimateStatus;
  timeZone: string;
}

/** Days that are alike share an entry, such as `mon-fri`. */
function compact(week: Week): Week {
  const runs: { first: string; last: string; slots?: Week[string] }[] = [];
  for (const day of WEEKDAYS) {
    const run = runs.at(-1);
    if (run && JSON.stringify(run.slots) === JSON.stringify(week[day])) run.last = day;
    else runs.push({ first: day, last: day, slots: week[day] });
  }
  return Object.fromEntries(
    runs.flatMap(({ first, last, slots }) =>
      slots ? [[first === last ? first : `${first}-${last}`, slots]] : [],
    ),
  );
}

/** The first items in full, and the ids of those that do not fit. */
function fitted<Item extends { id: string }>(
  items: readonly Item[],
  describe: (item: Item) => object,
): [shown: object[], rest: string[]] {
  const shown: object[] = [];
  let used = 0;
  for (const item of items) {
    const described = describe(item);
    used += JSON.stringify(described).length;
    if (used > MAX_LENGTH && shown.length > 0) break;
    shown.push(described);
  }
  return [shown, items.slice(shown.length).map(({ id }) => id)];
}

export function rulesRead({ ruleBook, climate, timeZone }: ScheduleParts): ActionTool {
  return {
    action: "rules.read",
    risk: "read",
    description: "Get the schedule: each room's week, and the rules.",
    parameters: takes({ id: text("A room, rule or device. Leave out for all") }),
    handler: {
      read: true,
      ...handling(z.strictObject({ id: z.string().nullish() }), ({ id: wanted }) => {
        const [weeks, moreWeeks] = fitted(
          climate().rooms.filter(({ id }) => !wanted || id === wanted),
          ({ id, week }) => ({ device: id, week: compact(week) }),
        );
        const [rules, moreRules] = fitted(
          ruleBook.rules().filter(({ id, devices }) => !wanted || [id, ...devices].includes(wanted)),
          ({ id, paused, active, next_run }) => ({
            rule: typedRule(ruleBook.written(id)),
            paused: paused && true,
            active: active || undefined,
            next_run: next_run && formatLocalTime(Date.parse(next_run), timeZone),
          }),
        );
        const rest = [...moreWeeks, ...moreRules].slice(0, MAX_NAMED);
        return { status: "done", data: { weeks, rules, ask_by_id_for: rest.length > 0 ? rest : undefined } };
      }),
    },
  };
}
