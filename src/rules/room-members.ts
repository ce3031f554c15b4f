import { type ClimateSections, membersOf } from "../model/climate.js";
import { commandedDevices, type Rule } from "./rule.js";

/** A `file:line:column: sentence` warning for each room, and the heat source, whose devices a rule commands directly. */
export function commandedMembers(rule: Rule, { rooms, climate }: ClimateSections): string[] {
  const commanded = commandedDevices(rule);
  const source = climate.heat_source?.device;
  const ofRooms = Object.entries(rooms).flatMap(([id, room]) => {
    const members = membersOf(room).filter((member) => commanded.includes(member));
    return members.length > 0
      ? `The rule "${rule.id}" commands ${members.join(", ")}, which the room "${id}" sets too. Ask for room.set on ${id}, or put the times in its week.`
      : [];
  });
  const ofSource =
    source !== undefined && commanded.includes(source)
      ? [
          `The rule "${rule.id}" commands ${source}, which the rooms switch as their heat source. Remove that step.`,
        ]
      : [];
  return [...ofRooms, ...ofSource].map((sentence) => rule.locate(sentence));
}
