import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { TimeChart } from "../../chart/time-chart.js";
import { Awaiting, Note } from "../../components/blocks.js";
import { Select } from "../../components/fields.js";
import { useAnswer } from "../../link/hooks.js";
import { wording } from "../../words/wording.js";
import { NoTariff } from "../setup/first-steps.js";
import { Goals } from "./goals.js";
import { planChart } from "./plan-chart.js";
import { PlanList } from "./plan-list.js";
import { Savings } from "./savings.js";
import { Zones } from "./zones.js";

export function EnergyScreen(): VNode {
  const { answer: plan, problem } = useAnswer("energy.plan", {}, "energy.updated");
  const [chosen, setChosen] = useState<string>();
  const zone = plan?.zones.find(({ id }) => id === chosen) ?? plan?.zones[0];
  const chart = useMemo(() => plan && planChart(plan, zone), [plan, zone]);
  if (!plan || !chart) return <Awaiting problem={problem} />;
  if (plan.status === "off") return <NoTariff />;
  return (
    <div class="page wide">
      {plan.status === "fallback" && (
        <Note tone="warn" icon="alert">
          {plan.detail}
        </Note>
      )}
      <div class="card padded overview">
        <TimeChart
          label="Prices, sun, use, warmth and battery charge, from yesterday to the day after tomorrow"
          present="This quarter-hour"
          chart={chart}
        />
        {zone && plan.zones.length > 1 && (
          <Select
            label="Show the warmth of"
            value={zone.id}
            options={plan.zones.map(({ id }) => [id, wording.device(id)])}
            onChange={setChosen}
          />
        )}
      </div>
      <div class="halves">
        <div class="stack loose">
          <PlanList plan={plan} />
          {plan.zones.length > 0 && <Zones zones={plan.zones} />}
        </div>
        <div class="stack loose">
          <Goals plan={plan} />
          {(plan.battery || plan.zones.length > 0) && <Savings plan={plan} />}
        </div>
      </div>
      {plan.credits.length > 0 && <small>{plan.credits.join(" · ")}</small>}
    </div>
  );
}
