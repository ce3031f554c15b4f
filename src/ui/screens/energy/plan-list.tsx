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
        {prices_until && `Prices are known until ${wording.time(prices_until)}.`}
      </small>
    </Section>
  );
}

function ChangeRow({ change: { device: id, from, until, params, why } }: { change: PlannedChange }): VNode {
  const device = deviceOf(id);
  const isUnderWay = Date.parse(from) <= homeNowMs();
  return (
    <Row
      icon={device && iconOfDevice(device)}
      tone={isUnderWay ? "good" : undefined}
      title={`${wording.device(id)}: ${wording.values(id, params)}`}
      detail={
        <>
          <span class="when">
            {isUnderWay ? "Now" : capitalise(wording.time(from))} to {wording.format(until, "clock")}
          </span>{" "}
          {why}
        </>
      }
    />
  );
}
