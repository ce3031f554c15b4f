import type { VNode } from "preact";
import type { EnergyPlan, Goal } from "../../../model/energy.js";
import { ask } from "../../acts/ask.js";
import { Row, Section } from "../../components/blocks.js";
import { Button, CallButton } from "../../components/button.js";
import { isPerson, useHouse } from "../../state/house.js";
import { openSheet, type Tone } from "../../state/overlays.js";
import { wording } from "../../words/wording.js";
import { GoalSheet } from "./goal-sheet.js";

const STANDINGS: Record<Goal["status"], { words: string; tone?: Tone }> = {
  planned: { words: "Planned" },
  waiting_for_prices: { words: "Waiting for prices", tone: "warn" },
  out_of_reach: { words: "Cannot be fully met in time", tone: "warn" },
  met: { words: "Met in time", tone: "good" },
  missed: { words: "Missed: it was not warm in time", tone: "bad" },
};

function outlookWords({ status, extra_cost }: Goal): string {
  if (status !== "planned" || extra_cost === undefined) return STANDINGS[status].words;
  return `Adds about ${wording.money(extra_cost)} to the bill`;
}

export function Goals({ plan }: { plan: EnergyPlan }): VNode {
  const { climate, ...house } = useHouse();
  // The room controller commands these, and a goal would work against it.
  const members = new Set([
    ...climate.rooms.flatMap(({ thermostats, heaters }) => [...thermostats, ...heaters]),
    climate.heat_source?.device,
  ]);
  const devices = house.devices.filter(
    ({ id, kind }) =>
      !members.has(id) && (id === plan.battery || ["plug", "room", "thermostat"].includes(kind)),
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
            tone={STANDINGS[goal.status].tone}
            title={`${wording.device(goal.device)}: ${wording.aim(goal)} by ${wording.time(goal.by)}`}
            detail={`${outlookWords(goal)} · set by ${wording.source(goal.source)}`}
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
