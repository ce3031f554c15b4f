import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { EnergyPlan, PlannedChange } from "../../../model/energy.js";
import { capitalise } from "../../../model/words/names.js";
import { Row, Section } from "../../components/blocks.js";
import { Button } from "../../components/button.js";
import { iconOfDevice } from "../../components/pictures.js";
import { homeNowMs } from "../../state/home-clock.js";
import { deviceOf } from "../../state/house.js";
import { wording } from "../../words/wording.js";

const SOONEST = 3;

export function PlanList({ plan: { changes, status, detail, prices_until } }: { plan: EnergyPlan }): VNode {
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? changes : changes.slice(0, SOONEST);
  const more = shown.length < changes.length && (
    <Button look="plain" onPress={() => setShowsAll(true)}>
      Show all {changes.length}
    </Button>
  );
  return (
    <Section title="The plan" tools={more}>
      <div class="card list">
        {shown.map((change) => (
          <ChangeRow key={change.device + change.from} change={change} />
        ))}
        {changes.length === 0 && (
          <Row
            title="No changes planned"
            detail={status === "planning" && "At these prices, nothing is gained by stepping in."}
          />
        )}
      </div>
      <small>
        {status === "planning" && detail}{" "}
        {changes.length > 0 && "The plan rests on forecasts, and is made again every quarter-hour."}{" "}
        {prices_until && `Prices are known until ${wording.time(prices_until)}.`}
      </small>
    </Section>
  );
}

/** A battery's power differs from one quarter-hour to the next, so its row gives the energy. */
function whatWords({ device, params, energy_kwh }: PlannedChange): string {
  if (energy_kwh === undefined) return wording.state(device, params);
  const energy = energy_kwh < 0.1 ? "" : ` about ${wording.amount(energy_kwh, "kWh")}`;
  return wording.state(device, { mode: params.mode }) + energy;
}

export function ChangeRow({ change }: { change: PlannedChange }): VNode {
  const { from, until, why, obstacle } = change;
  const device = deviceOf(change.device);
  const isDue = Date.parse(from) <= homeNowMs();
  const end = wording.day(until) === wording.day(from) ? wording.format(until, "clock") : wording.time(until);
  return (
    <Row
      icon={device && iconOfDevice(device)}
      tone={obstacle ? "warn" : isDue ? "good" : undefined}
      title={whatWords(change)}
      detail={
        <>
          <span class="when">
            {isDue ? "Now" : capitalise(wording.time(from))} to {end}
          </span>{" "}
          {obstacle ? `Not under way. ${obstacle}` : why}
        </>
      }
    />
  );
}
