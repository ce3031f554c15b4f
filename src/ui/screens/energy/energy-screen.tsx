import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { EnergyPlan, EnergySlot } from "../../../model/energy.js";
import type { ChartData, Lane, Line } from "../../chart/chart-data.js";
import { TimeChart } from "../../chart/time-chart.js";
import { Awaiting, Note } from "../../components/blocks.js";
import { useAnswer } from "../../link/hooks.js";
import { homeNowMs } from "../../state/home-clock.js";
import { wording } from "../../words/wording.js";
import { NoTariff } from "../setup/first-steps.js";
import { Goals } from "./goals.js";
import { PlanList } from "./plan-list.js";
import { Savings } from "./savings.js";

function chartOf({ slots, currency, battery }: EnergyPlan): ChartData {
  const column = (name: Exclude<keyof EnergySlot, "start" | "forecast" | "mode">): (number | null)[] =>
    slots.map((slot) => slot[name] ?? null);
  const measuredThenForecast = (name: "pv_w" | "load_w", line: Omit<Line, "values">): Line[] => {
    const part = (forecast: boolean): Line["values"] =>
      slots.map((slot) => ((slot.forecast ?? false) === forecast ? (slot[name] ?? null) : null));
    return [
      { ...line, values: part(false), partial: true },
      { ...line, label: `${line.label} forecast`, values: part(true), partial: true, dashed: true },
    ];
  };
  const price: Lane = {
    words: (amount) => wording.money(amount, currency),
    lines: [
      { label: "Per kWh", colour: "blue", values: column("import_price"), stepped: true, filled: true },
    ],
  };
  const power: Lane = {
    words: (watts) => wording.amount(watts, "W"),
    lines: [
      ...measuredThenForecast("pv_w", { label: "Sun", colour: "gold", filled: true }),
      ...measuredThenForecast("load_w", { label: "Use", colour: "slate" }),
    ],
  };
  const charge: Lane = {
    range: [0, 100],
    words: (percent) => wording.amount(percent, "%"),
    lines: [
      { label: "Battery", colour: "green", values: column("soc"), filled: true },
      { label: "Planned", colour: "green", values: column("planned_soc"), dashed: true },
    ],
  };
  return {
    timesMs: slots.map(({ start }) => Date.parse(start)),
    lanes: battery ? [price, power, charge] : [price, power],
    nowMs: homeNowMs(),
  };
}

export function EnergyScreen(): VNode {
  const { answer: plan, problem } = useAnswer("energy.plan", {}, "energy.updated");
  const chart = useMemo(() => plan && chartOf(plan), [plan]);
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
          label="Prices, sun, use and battery charge, from yesterday to the day after tomorrow"
          present="This quarter-hour"
          chart={chart}
        />
      </div>
      <div class="halves">
        <PlanList plan={plan} />
        <div class="stack loose">
          <Goals plan={plan} />
          {plan.battery && <Savings />}
        </div>
      </div>
      {plan.credits.length > 0 && <small>{plan.credits.join(" · ")}</small>}
    </div>
  );
}
