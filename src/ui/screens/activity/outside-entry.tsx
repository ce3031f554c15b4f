import type { VNode } from "preact";
import type { OutsideChange } from "../../../model/audit.js";
import { Row } from "../../components/blocks.js";
import { wording } from "../../words/wording.js";

function whoWords({ by, user }: OutsideChange): [string, string] {
  if (user) return [user, "In Home Assistant"];
  if (by === "automation") return ["An automation", "In Home Assistant"];
  return by === "unknown"
    ? ["Found changed", "Nobody saw when, or by whom"]
    : ["At the device", "Or through another system"];
}

/** A change that nobody asked Hearthgate for, so there is nothing to undo. */
export function OutsideEntry({ change }: { change: OutsideChange }): VNode {
  const { at, device, property, from, to } = change;
  const [who, how] = whoWords(change);
  return (
    <li class="activity">
      <Row
        icon={change.by === "automation" ? "calendar" : "person"}
        title={who}
        detail={`${wording.format(at, "clock")} · ${how}`}
      />
      <div class="entry inset">
        <div class="entry-words">
          <p>{wording.state(device, { [property]: to })}</p>
          <small>Was {wording.values(device, { [property]: from })}.</small>
        </div>
      </div>
    </li>
  );
}
