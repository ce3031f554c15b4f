import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { EnergyPlan, EnergySlot, PlannedChange } from "../../../model/energy.js";
import type { ChartData, Lane } from "../../chart/chart-data.js";
import { TimeChart } from "../../chart/time-chart.js";
import { Awaiting, Empty, Note, Row, Section } from "../../components/blocks.js";
import { iconOfDevice } from "../../components/pictures.js";
import { useAnswer } from "../../link/hooks.js";
import { homeNowMs } from "../../state/home-clock.js";
import { deviceOf } from "../../state/house.js";
import { deviceName, settingWords } from "../../words/requests.js";
import { formatTime, timeWords } from "../../words/time.js";
import { amountWords, capitalise, moneyWords } from "../../words/values.js";
import { Goals } from "./goals.js";
import { Savings } from "./savings.js";

function chartOf({ slots, currency, battery }: EnergyPlan): ChartData {
  const column = (name: Exclude<keyof EnergySlot, "start" | "mode">): (number | null)[] =>
    slots.map((slot) => slot[name] ?? null);
  const price: Lane = {
    words: (amount) => moneyWords(amount, currency),
    lines: [
      { label: "Price per kWh", colour: "blue", values: column("import_price"), stepped: true, filled: true },
    ],
  };
  const power: Lane = {
    words: (watts) => amountWords(watts, "W"),
    lines: [
      { label: "Sun", colour: "gold", values: column("pv_w"), filled: true },
      { label: "Home use", colour: "slate", values: column("load_w") },
    ],
  };
  const charge: Lane = {
    range: [0, 100],
    words: (percent) => amountWords(percent, "%"),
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
  if (plan.status === "off") {
    return (
      <Empty icon="bolt" title="No energy planner yet">
        {plan.detail}
      </Empty>
    );
  }
  return (
    <div class="page wide">
      {plan.status === "fallback" && (
        <Note tone="warn" icon="alert">
          {plan.detail}
        </Note>
      )}
      <div class="card padded stack tight">
        <TimeChart
          label="Prices, sun, use and battery charge, from yesterday to the day after tomorrow"
          chart={chart}
        />
      </div>
      <div class="halves">
        <Section title="The plan">
          <div class="card list">
            {plan.changes.map((change) => (
              <ChangeRow key={change.device + change.from} change={change} />
            ))}
            {plan.changes.length === 0 && (
              <Row title="No changes planned" detail="At these prices, nothing is gained by stepping in." />
            )}
          </div>
          <small>
            {plan.status === "planning" && plan.detail}{" "}
            {plan.prices_until && `Prices are known until ${timeWords(plan.prices_until)}.`}
          </small>
        </Section>
        <div class="stack loose">
          <Goals plan={plan} />
          {plan.battery && <Savings />}
        </div>
      </div>
      {plan.credits.length > 0 && <small>{plan.credits.join(" · ")}</small>}
    </div>
  );
}

function ChangeRow({ change: { device: id, from, until, params, why } }: { change: PlannedChange }): VNode {
  const device = deviceOf(id);
  const start = Date.parse(from) <= homeNowMs() ? "Now" : capitalise(timeWords(from));
  return (
    <Row
      icon={device && iconOfDevice(device)}
      tone="good"
      title={`${deviceName(id)}: ${settingWords(device, params)}`}
      detail={
        <>
          <b>{`${start} to ${formatTime(until, "clock")}.`}</b> {why}
        </>
      }
    />
  );
}
