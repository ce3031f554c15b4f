import type { VNode } from "preact";
import { Awaiting, Facts, Section } from "../../components/blocks.js";
import { useAnswer } from "../../link/hooks.js";
import { count } from "../../words/time.js";
import { moneyWords } from "../../words/values.js";

const DAYS = 30;

export function Savings(): VNode {
  const { answer, problem } = useAnswer("energy.savings", { days: DAYS }, "energy.updated");
  if (!answer) return <Awaiting problem={problem} />;
  const { saving, bill, auto_bill, hours, currency, days } = answer;
  const money = (amount: number): string => moneyWords(amount, currency);
  const lossDays = days.filter((day) => day.saving <= -0.005).length;
  return (
    <Section title={`The last ${DAYS} days`}>
      <div class="card padded stack tight">
        {hours === 0 ? (
          <p class="muted">The saving shows here once there are readings and prices to count.</p>
        ) : (
          <>
            <p>
              <strong class="figure" data-tone={saving < 0 ? "bad" : "good"}>
                {money(Math.abs(saving))} {saving < 0 ? "lost" : "saved"}
              </strong>
              <small>against leaving the battery on Auto, counting its wear and what is left in it</small>
            </p>
            <Facts
              facts={[
                ["Your bill", money(bill)],
                ["On Auto", money(auto_bill)],
                ["Days with a loss", `${lossDays} of ${days.length}`],
                ["Measured", count(Math.ceil(hours), "hour")],
              ]}
            />
          </>
        )}
      </div>
    </Section>
  );
}
