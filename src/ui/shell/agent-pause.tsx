import type { VNode } from "preact";
import { Row } from "../components/blocks.js";
import { CallButton } from "../components/button.js";
import { call } from "../link/link.js";
import { isPerson, useHouse } from "../state/house.js";
import { wording } from "../words/wording.js";

export function PauseButton({ onDone }: { onDone?: () => void }): VNode {
  const { paused } = useHouse().agent_pause;
  return (
    <CallButton
      look={paused ? undefined : "primary"}
      icon={paused ? "spark" : "pause"}
      onPress={() => call("pause.set", { paused: !paused }).then(onDone)}
    >
      {paused ? "Resume the assistant" : "Pause the assistant"}
    </CallButton>
  );
}

/** Says that the agents are paused, on the screens where they are met. */
export function PauseCard({ always }: { always?: boolean }): VNode | null {
  const { paused, by = "", since = "" } = useHouse().agent_pause;
  if (!paused && !(always && isPerson())) return null;
  return (
    <div class="card list">
      <Row
        icon={paused ? "pause" : "spark"}
        tone={paused ? "warn" : undefined}
        title={paused ? "The assistant is paused" : "The assistant may act"}
        detail={
          paused
            ? `By ${wording.person(by)}, ${wording.time(since)}. All that agents want to change waits for a yes.`
            : "While it is paused, it and other agents must ask before every change."
        }
      >
        {isPerson() && <PauseButton />}
      </Row>
    </div>
  );
}
