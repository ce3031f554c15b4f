import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { reportLines } from "../../model/words/weekly-report.js";
import { Awaiting, Facts, Section } from "../components/blocks.js";
import { Button } from "../components/button.js";
import { useAnswer } from "../link/hooks.js";
import { wording } from "../words/wording.js";

export function WeeklyReport(): VNode {
  const [isLast, setLast] = useState(false);
  const { answer, problem } = useAnswer("report.weekly", { weeks_ago: isLast ? 1 : 0 }, "agent.updated");
  const other = (
    <Button look="plain" onPress={() => setLast(!isLast)}>
      {isLast ? "Show this week" : "Show last week"}
    </Button>
  );
  return (
    <Section title={isLast ? "Last week" : "This week"} tools={other}>
      <div class="card padded">
        {answer ? <Facts facts={reportLines(answer, wording)} /> : <Awaiting problem={problem} />}
      </div>
    </Section>
  );
}
