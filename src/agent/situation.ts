import type { Note } from "../model/agent.js";
import type { DoorView } from "../model/door.js";
import { formatLocalTime } from "../model/local-time.js";
import { BUILT_IN_AGENT, sourceKey } from "../model/source.js";
import type { Starter } from "./conversations.js";
import { NOTHING } from "./endings.js";
import { listPlans, type PlanParts } from "./plans.js";
import { shortId } from "./tools/action-tool.js";

/** In characters. Tools give the rest. */
const ROOM_FOR = { notes: 1200, rooms: 400, plans: 500 };

/** One line, with as many whole items as fit. */
function line(heading: string, items: readonly string[], length: number, tool: string): string[] {
  let used = 0;
  const shown = items.filter((item) => {
    used += item.length;
    return used <= length;
  });
  const rest = shown.length < items.length ? [`${items.length - shown.length} more in ${tool}`] : [];
  return items.length > 0 ? [`${heading}: ${[...shown, ...rest].join("; ")}.`] : [];
}

/**
 * What a turn starts with. It has targets and no readings, so it seldom changes between turns. Only an unattended
 * turn is told the time: beside a person's words, it makes a small model schedule what it should do now.
 */
export function situationOf(
  { person, rule }: Starter,
  nowMs: number,
  notes: readonly Note[],
  parts: PlanParts & { view: Pick<DoorView, "allowances" | "agentPause"> },
): string {
  const { rooms, presence } = parts.climate();
  const remembered = notes
    .filter(({ tainted }) => !tainted)
    .toReversed()
    .map(({ id, text }) => `${shortId(id)} ${JSON.stringify(text)}`);
  const targets = rooms.map(({ id, setpoint, mode, reason }) =>
    [id, mode === "off" ? mode : setpoint, `(${reason})`].filter((part) => part !== undefined).join(" "),
  );
  const plans = listPlans(parts).map(({ id, facts: { asked_by: _asker, ...facts } }) =>
    JSON.stringify({ id, ...facts }).replaceAll('"', ""),
  );
  // The tools' descriptions are shared by all agents, so they say only what the policy does.
  const allowed = parts.view
    .allowances()
    .flatMap(({ source, device }) => (sourceKey(source) === sourceKey(BUILT_IN_AGENT) ? device : []));
  const woke = rule === undefined ? "You woke by yourself" : `The rule "${rule}" woke you`;
  return [
    ...line("Your notes, by id", remembered, ROOM_FOR.notes, "note_read"),
    ...line("Targets", targets, ROOM_FOR.rooms, "home_read"),
    ...(presence.home ? [] : ["Nobody is home."]),
    ...line("Plans", plans, ROOM_FOR.plans, "plans_list"),
    ...(allowed.length > 0 ? [`Your usual changes need no approval on: ${allowed.join(", ")}.`] : []),
    ...(parts.view.agentPause().paused ? ["You are paused, so each change needs a person's approval."] : []),
    person === undefined
      ? `Nobody is speaking. ${woke} at ${formatLocalTime(nowMs, parts.timeZone).slice(-5)}. If there is nothing to do or tell, answer only ${NOTHING}.`
      : `You are speaking with ${JSON.stringify(person)}.`,
  ].join("\n");
}
