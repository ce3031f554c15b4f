import { type ClimateSections, membersOf, zonesOf } from "../model/climate.js";
import { commandedDevices, type Rule } from "./rule.js";

/** A `file:line:column: sentence` warning for each room, and the heat source, whose devices a rule commands directly. */
export function commandedMembers(rule: Rule, sections: ClimateSections): string[] {
  const commanded = commandedDevices(rule);
  const source = sections.climate.heat_source?.device;
  const ofRooms = Object.entries(zonesOf(sections)).flatMap(([id, room]) => {
    const members = membersOf(room).filter((member) => commanded.includes(member));
    return members.length > 0
      ? `It commands ${members.join(", ")}, which the ${room.kind === "room" ? "room" : "tank"} "${id}" sets too. Ask for ${room.kind}.set on ${id}, or put the times in its week.`
      : [];
  });
  const ofSource =
    source !== undefined && commanded.includes(source)
      ? [`It commands ${source}, which the rooms switch as their heat source. Remove that step.`]
      : [];
  return [...ofRooms, ...ofSource].map((sentence) => rule.locate(sentence));
}
