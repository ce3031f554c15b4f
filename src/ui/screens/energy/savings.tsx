import type { VNode } from "preact";
import type { EnergyPlan, EnergySavings } from "../../../model/energy.js";
import { DAY_MS } from "../../../model/time-units.js";
import { count } from "../../../model/words/names.js";
import { Awaiting, Facts, Section } from "../../components/blocks.js";
import { useAnswer } from "../../link/hooks.js";
import { homeNowMs } from "../../state/home-clock.js";
import { house } from "../../state/house.js";
import { wording } from "../../words/wording.js";

const DAYS = 30;

/** Less than half a cent shows as nothing. */
function isLoss({ saving }: { saving: number }): boolean {
  return saving <= -0.005;
}

/** A bar a day, up for a saving and down for a loss. A day with no readings leaves a gap. */
function DailyBars({ days }: Pick<EnergySavings, "days">): VNode | null {
  const savings = days.map(({ saving }) => saving);
  const [top, bottom] = [Math.max(0, ...savings), Math.min(0, ...savings)];
  if (top - bottom < 0.01) return null;
  const today = new Date(homeNowMs()).toLocaleDateString("sv", { timeZone: house().timezone });
  const slot = (date: string): number =>
    DAYS - 1 - Math.round((Date.parse(today) - Date.parse(date)) / DAY_MS);
  return (
    <figure class="bars">
      <small class="bars-scale">
        <span>{wording.money(top)}</span>
        <span>{wording.money(bottom)}</span>
      </small>
      <svg
        viewBox={`0 ${-top} ${DAYS} ${top - bottom}`}
        preserveAspectRatio="none"
        role="img"
        aria-label="The saving, day by day"
      >
        <line x1={0} x2={DAYS} y1={0} y2={0} />
        {days.map(({ date, saving }) => (
          <rect
            key={date}
            data-tone={saving < 0 ? "bad" : "good"}
            x={slot(date)}
            y={-Math.max(0, saving)}
            width={0.7}
            height={Math.abs(saving)}
          />
        ))}
      </svg>
      <figcaption>
        <small>{DAYS - 1} days ago</small>
        <small>Today</small>
      </figcaption>
    </figure>
  );
}

export function Savings({ plan: { battery, zones } }: { plan: EnergyPlan }): VNode {
  const { answer, problem } = useAnswer("energy.savings", { days: DAYS }, "energy.updated");
  if (!answer) return <Awaiting problem={problem} />;
  const { saving, bill, auto_bill, extra_wear, extra_charge, heating_saving, hours, currency, days } = answer;
  const money = (amount: number): string => wording.money(amount, currency);
  const signed = (amount: number): string => `${amount < 0 ? "−" : "+"}${money(Math.abs(amount))}`;
  const against = [battery && "leaving the battery on Auto", zones.length > 0 && "the plain weeks"].filter(
    Boolean,
  );
  const ofBattery: [string, string][] = [
    [extra_wear < 0 ? "Less battery wear" : "More battery wear", signed(-extra_wear)],
    [extra_charge < 0 ? "Less charge in hand" : "More charge in hand", signed(extra_charge)],
  ];
  const parts: [string, string][] = [
    ["Of that, by heating", signed(heating_saving)],
    ["Of that, by the battery", signed(saving - heating_saving)],
  ];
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
              <small>against {against.join(" and ")}</small>
            </p>
            {days.length > 1 && <DailyBars days={days} />}
            <Facts
              facts={[
                [
                  zones.length > 0 ? "With no plan, modelled" : "The bill on Auto, modelled",
                  signed(auto_bill),
                ],
                ["Your bill", signed(-bill)],
                ...(battery ? ofBattery : []),
                [isLoss(answer) ? "Lost" : "Saved", <strong key="sum">{signed(saving)}</strong>],
                ...(battery && zones.length > 0 ? parts : []),
                ["Days with a loss", `${lossDays} of ${days.length}`],
                ["Measured", count(Math.ceil(hours), "hour")],
              ]}
            />
            {zones.length > 0 && (
              <small>
                What the weeks would have used is worked out from each room’s model. A plain week starts late,
                so warming up on time counts as a cost.
              </small>
            )}
          </>
        )}
      </div>
    </Section>
  );
}
