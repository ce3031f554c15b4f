import type { Clock } from "../../model/clock.js";
import type { HomeView } from "../../model/device.js";
import type { DoorView } from "../../model/door.js";
import { formatDuration, MINUTE_MS } from "../../model/duration.js";
import { CallError } from "../../model/errors.js";
import { setActionOf } from "../../model/kinds.js";
import { formatLocalTime } from "../../model/local-time.js";
import { MOMENT_FORMS, parseMoment } from "../../model/moment.js";
import { settable } from "../../model/settable.js";
import type { Tool } from "../../model/tool.js";
import { deviceVerdictOf, takes, text } from "./action-tool.js";

const ACTION = setActionOf("battery");

export interface ReserveParts {
  home: HomeView;
  view: Pick<DoorView, "policy">;
  clock: Clock;
  timeZone: string;
}

/** A lease on a battery's `reserve`, which the planner never goes below. None where no battery has one to set. */
export function reserveTools({ home, view, clock, timeZone }: ReserveParts): Tool[] {
  const ids = home
    .devices()
    .filter((one) => one.kind === "battery" && settable(one, view.policy(ACTION, "agent", one.id)).reserve)
    .map(({ id }) => id);
  if (ids.length === 0) return [];
  const values = {
    percent: { type: "number" },
    until: text("HH:MM, or tomorrow HH:MM, or YYYY-MM-DD HH:MM"),
  };
  const properties = ids.length > 1 ? { device: { type: "string", enum: ids }, ...values } : values;
  const tool: Tool = {
    name: "battery_reserve",
    risk: "write_reversible",
    description:
      "Keep the battery from going below a level until a time, as for a storm. It does not charge it: goal_battery does.",
    parameters: takes(properties, Object.keys(properties)),
    async run({ device: named, percent, until }, { submit }) {
      const device = ids.length > 1 ? ids.find((id) => id === named) : ids[0];
      if (!device) throw new CallError("not_found", `The batteries are: ${ids.join(", ")}.`);
      const nowMs = clock.now();
      const untilMs = parseMoment(String(until), nowMs, timeZone);
      if (untilMs === undefined || untilMs <= nowMs)
        throw new CallError("invalid", `"until" must be a time to come, such as ${MOMENT_FORMS}.`);
      const leaseMs = Math.ceil((untilMs - nowMs) / MINUTE_MS) * MINUTE_MS;
      const longestMs = view.policy(ACTION, "agent", device)?.maxForMs ?? Infinity;
      // The model named a time and not a length, so the door's denial would be no fault of its own.
      if (leaseMs > longestMs)
        throw new CallError(
          "invalid",
          `It can last until ${formatLocalTime(nowMs + longestMs, timeZone)} at most.`,
        );
      const request = {
        action: ACTION,
        device,
        params: { reserve: percent ?? null },
        for: formatDuration(leaseMs),
      };
      return { content: deviceVerdictOf(await submit(request), timeZone) };
    },
  };
  return [tool];
}
