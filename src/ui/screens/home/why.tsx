import type { VNode } from "preact";
import type { Device } from "../../../model/device.js";
import type { Explanation } from "../../../model/rules.js";
import { Section } from "../../components/blocks.js";
import { useAnswer } from "../../link/hooks.js";
import { sourceWords } from "../../words/requests.js";
import { timeWords } from "../../words/time.js";
import { labelOf, valueWords } from "../../words/values.js";

type Cause = Explanation["values"][number];

function causeWords({ cause, source }: Cause): string {
  if (cause === "outside") return "Changed at the device, or by another system";
  if (cause === "lease_end") return "Put back when its time was up";
  return `${cause === "undo" ? "Put back" : "Set"}${source ? ` by ${sourceWords(source)}` : ""}`;
}

/** Who is behind each of a device's values, as far as that was recorded. */
export function Why({ device }: { device: Device }): VNode | null {
  const { answer } = useAnswer("device.why", { id: device.id }, "action.updated");
  const known = answer?.values.filter(({ cause }) => cause !== "unknown") ?? [];
  if (known.length === 0) return null;
  return (
    <Section title="Why it is set like this">
      <ul class="inset padded stack tight">
        {known.map((cause) => (
          <li key={cause.property}>
            {labelOf(cause.property)}: {valueWords(device, cause.property, cause.value)}
            <small>
              {[causeWords(cause), cause.since && timeWords(cause.since)].filter(Boolean).join(" · ")}
            </small>
          </li>
        ))}
      </ul>
    </Section>
  );
}
