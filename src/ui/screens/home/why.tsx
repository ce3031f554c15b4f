import type { VNode } from "preact";
import type { Device } from "../../../model/device.js";
import type { Explanation } from "../../../model/rules.js";
import { labelOf, outsideWords } from "../../../model/words/names.js";
import { Section } from "../../components/blocks.js";
import { useAnswer } from "../../link/hooks.js";
import { leaseEndWords } from "../../words/requests.js";
import { wording } from "../../words/wording.js";

type Cause = Explanation["values"][number];

function causeWords({ cause, source, ended_by, by, user }: Cause): string {
  if (cause === "outside") return `Changed ${outsideWords({ by, user })}`;
  if (cause === "lease_end") return leaseEndWords(ended_by);
  return `${cause === "undo" ? "Put back" : "Set"}${source ? ` by ${wording.source(source)}` : ""}`;
}

/** Who is behind each of a device's values, as far as that was recorded. */
export function Why({ device }: { device: Device }): VNode | null {
  const { answer } = useAnswer("device.why", { id: device.id }, "action.updated", "outside.changed");
  const known =
    answer?.values.filter(
      ({ cause, property, value }) => cause !== "unknown" && value === device.state[property],
    ) ?? [];
  if (known.length === 0) return null;
  return (
    <Section title="Why it is set like this">
      <ul class="inset padded stack tight">
        {known.map((cause) => (
          <li key={cause.property}>
            {labelOf(cause.property)}: {wording.value(device, cause.property, cause.value)}
            <small>
              {[causeWords(cause), cause.since && wording.time(cause.since)].filter(Boolean).join(" · ")}
            </small>
          </li>
        ))}
      </ul>
    </Section>
  );
}
