import { membersOf } from "../model/climate.js";
import { type Kind, setActionOf } from "../model/kinds.js";
import type { Risk, Tool } from "../model/tool.js";
import { tellModel } from "../model/words/programs.js";
import type { PlannerContext } from "./context.js";

type Properties = Record<string, object>;

const by = {
  type: "string",
  description: 'The next such time on the 24-hour clock, such as "17:00" or "tomorrow 06:00"',
};

/** The agent's tools. One is left out where the policy or the home gives it nothing to work on. */
export function energyTools({
  settings,
  home,
  view,
  zones,
}: Pick<PlannerContext, "settings" | "home" | "view" | "zones">): Tool[] {
  // The room controller commands these, and a goal would work against it.
  const members = Object.values(zones).flatMap(membersOf);
  // A goal that a person approves may reach a device that the agent cannot command by itself.
  const inReach = (kind: Kind, goalAction: string): string[] => {
    const tierOf = (action: string, device?: string): number =>
      view.policy(action, "agent", device)?.tier ?? 3;
    const ids = home
      .devices()
      .flatMap((device) => (device.kind === kind && !members.includes(device.id) ? [device.id] : []));
    return ids.filter((id) => tierOf(goalAction) === 3 || tierOf(setActionOf(kind), id) < 3);
  };
  const batteries = inReach("battery", "goal.battery").filter((id) => id === settings.battery?.device);
  const plugs = inReach("plug", "goal.plug");
  const rooms = [...inReach("room", "goal.room"), ...inReach("thermostat", "goal.room")];
  const oneOf = (devices: string[]): object => ({ type: "string", enum: devices });
  const goal = (action: string, devices: string[], description: string, properties: Properties): Tool[] =>
    devices.length > 0 && view.policy(action, "agent")
      ? [tool(action, "write_reversible", description, properties)]
      : [];

  return [
    tool("energy.plan", "read", "Electricity prices, what the battery will do and why, and the goals.", {}),
    tool("energy.savings", "read", "The money that the battery planner saved or lost.", {
      days: { type: "integer", description: "How many days back. 30 if left out" },
    }),
    tool(
      "energy.report",
      "read",
      "The kWh used and the money paid by day, and for a date by hour and device.",
      {
        date: { type: "string", description: '"yesterday", "today" or YYYY-MM-DD' },
        days: { type: "integer", description: "How many days, up to that date. 7 if left out" },
      },
    ),
    ...goal(
      "goal.battery",
      batteries,
      "Have the battery charged to a level by a time, when power is cheapest.",
      {
        soc: { type: "number", description: "Percent. Full is 100" },
        by,
      },
    ),
    ...goal("goal.plug", plugs, "Run a plug in the cheapest hours before a time.", {
      device: oneOf(plugs),
      duration: { type: "string", description: 'Such as "3h"' },
      by,
    }),
    ...goal(
      "goal.room",
      rooms,
      "Only when a deadline is named: preheat a room in cheap hours. It ends an hour after that time. For longer, use schedule_add.",
      {
        device: oneOf(rooms),
        temperature: { type: "number", description: "°C" },
        by,
      },
    ),
    ...goal("goal.cancel", [...batteries, ...plugs, ...rooms], "Cancel a device's goal.", {
      device: oneOf([...batteries, ...plugs, ...rooms]),
    }),
  ];
}

function tool(action: string, risk: Risk, description: string, properties: Properties): Tool {
  return {
    name: action.replace(".", "_"),
    risk,
    description,
    parameters: { type: "object", properties, required: risk === "read" ? [] : Object.keys(properties) },
    async run(params, call) {
      const result = await call.submit({ action, params });
      const { outcome, reason, data } = result;
      return { content: outcome === "observed" ? data : { outcome, reason, detail: tellModel(result) } };
    },
  };
}
