import type { VNode } from "preact";
import type { EnergyPlan, Goal } from "../../../model/energy.js";
import { durationWords } from "../../../model/words/names.js";
import { ask } from "../../acts/ask.js";
import { Row, Section } from "../../components/blocks.js";
import { Button, CallButton } from "../../components/button.js";
import { isPerson, useHouse } from "../../state/house.js";
import { openSheet } from "../../state/overlays.js";
import { wording } from "../../words/wording.js";
import { GoalSheet } from "./goal-sheet.js";

function aimWords({ soc, temperature, duration = "" }: Goal): string {
  if (soc !== undefined) return wording.amount(soc, "%");
  return temperature === undefined ? `on for ${durationWords(duration)}` : wording.amount(temperature, "°C");
}

function outlookWords({ status, extra_cost }: Goal, currency: string): string {
  if (status === "out_of_reach") return "Cannot be fully met in time";
  if (status === "waiting_for_prices") return "Waiting for prices";
  return extra_cost === undefined ? "Planned" : `Adds ${wording.money(extra_cost, currency)} to the bill`;
}

export function Goals({ plan }: { plan: EnergyPlan }): VNode {
  const devices = useHouse().devices.filter(
    ({ id, kind }) => id === plan.battery || kind === "plug" || kind === "thermostat",
  );
  const add = isPerson() && devices.length > 0 && (
    <Button look="plain" icon="plus" onPress={() => openSheet(<GoalSheet devices={devices} />)}>
      Add a goal
    </Button>
  );
  return (
    <Section title="Goals" tools={add}>
      <div class="card list">
        {plan.goals.length === 0 && (
          <Row
            icon="target"
            title="No goals"
            detail="Say what you need by when. The planner finds the cheapest way."
          />
        )}
        {plan.goals.map((goal) => (
          <Row
            key={goal.id}
            icon="target"
            tone={goal.status === "planned" ? "good" : "warn"}
            title={`${wording.device(goal.device)}: ${aimWords(goal)} by ${wording.time(goal.by)}`}
            detail={`${outlookWords(goal, plan.currency)} · set by ${wording.source(goal.source)}`}
          >
            {isPerson() && (
              <CallButton
                look="plain"
                icon="cross"
                label={`Cancel the goal for ${wording.device(goal.device)}`}
                onPress={() => ask({ action: "goal.cancel", params: { device: goal.device } })}
              />
            )}
          </Row>
        ))}
      </div>
    </Section>
  );
}
