import type { VNode } from "preact";
import type { EnergySavings } from "../../../model/energy.js";
import { count } from "../../../model/words/names.js";
import { Awaiting, Facts, Section } from "../../components/blocks.js";
import { useAnswer } from "../../link/hooks.js";
import { wording } from "../../words/wording.js";

const DAYS = 30;

/** Less than half a cent shows as nothing. */
function isLoss({ saving }: { saving: number }): boolean {
  return saving <= -0.005;
}

/** A bar a day, up for a saving and down for a loss. */
function DailyBars({ days }: Pick<EnergySavings, "days">): VNode | null {
  const savings = days.map(({ saving }) => saving);
  const [top, bottom] = [Math.max(0, ...savings), Math.min(0, ...savings)];
  if (top - bottom < 0.01) return null;
  return (
    <svg
      class="bars"
      viewBox={`0 ${-top} ${DAYS} ${top - bottom}`}
      preserveAspectRatio="none"
      role="img"
      aria-label="The saving, day by day"
    >
      {days.map(({ date, saving }, index) => (
        <rect
          key={date}
          data-tone={saving < 0 ? "bad" : "good"}
          x={DAYS - days.length + index}
          y={-Math.max(0, saving)}
          width={0.7}
          height={Math.abs(saving)}
        />
      ))}
    </svg>
  );
}

export function Savings(): VNode {
  const { answer, problem } = useAnswer("energy.savings", { days: DAYS }, "energy.updated");
  if (!answer) return <Awaiting problem={problem} />;
  const { saving, bill, auto_bill, hours, currency, days } = answer;
  const money = (amount: number): string => wording.money(amount, currency);
  const lossDays = days.filter(isLoss).length;
  return (
    <Section title={`The last ${DAYS} days`}>
      <div class="card padded stack tight">
        {hours === 0 ? (
          <p class="muted">The saving shows here once there are readings and prices to count.</p>
        ) : (
          <>
            <p>
              <strong class="figure" data-tone={isLoss(answer) ? "bad" : "good"}>
                {money(Math.abs(saving))} {isLoss(answer) ? "lost" : "saved"}
              </strong>
              <small>against leaving the battery on Auto, counting its wear and what is left in it</small>
            </p>
            {days.length > 1 && <DailyBars days={days} />}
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
