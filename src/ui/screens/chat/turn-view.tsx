import type { VNode } from "preact";
import type { AgentProgress, Turn } from "../../../model/agent.js";
import { own } from "../../../model/json.js";
import { nameWords } from "../../../model/words/names.js";
import { UndoButton, useUndoable } from "../../acts/undo.js";
import { Badge } from "../../components/blocks.js";
import { Icon } from "../../components/icon.js";
import { useHouse } from "../../state/house.js";
import { statusOf } from "../../words/outcomes.js";
import { wording } from "../../words/wording.js";
import type { Chat } from "./chat-state.js";

const STAGES = {
  waiting: "Waiting for its turn",
  thinking: "Thinking",
  judging: "Checking its answer",
  done: "Finishing",
};

const TOOLS: Record<string, string> = {
  home_read: "Looking at your home",
  history_read: "Looking at the history",
  file_read: "Reading a file",
  energy_plan: "Looking at the energy plan",
};

function stepWords({ stage, tool = "" }: AgentProgress): string {
  if (stage !== "tool") return STAGES[stage];
  if (tool.endsWith("_set")) return `Asking to change a ${tool.replace(/_set$/, "")}`;
  return own(TOOLS, tool) ?? `Using “${nameWords(tool)}”`;
}

function Said({ by, text }: { by: "person" | "agent"; text: string }): VNode {
  return (
    <p class="bubble" data-by={by}>
      <span class="unseen">{by === "person" ? "Asked: " : "Reply: "}</span>
      {text}
    </p>
  );
}

export function TurnView({ turn }: { turn: Turn }): VNode {
  return (
    <article class="turn">
      <Said by="person" text={turn.text} />
      <Said by="agent" text={turn.reply} />
      <Account turn={turn} />
    </article>
  );
}

/** The door's record of a turn: live while its requests are recent, and after that as it stood at the turn's end. */
function Account({ turn }: { turn: Turn }): VNode {
  const { activity } = useHouse();
  const items = turn.actions.flatMap(({ id }) => activity.find((item) => item.id === id) ?? []);
  const undoable = useUndoable(items);
  const isLive = items.length > 0 && items.length === turn.actions.length;
  return (
    <div class="account stack tight">
      <strong>
        <Icon name="shield" />
        What really happened
      </strong>
      {!isLive && <p>{turn.account}</p>}
      {isLive &&
        items.map((item) => (
          <div key={item.id} class="entry-words">
            <p>{wording.request(item)}</p>
            <Badge {...statusOf(item)} />
            {item.reason !== "ok" && <small>{wording.verdict(item)}</small>}
          </div>
        ))}
      <div class="inline">
        <UndoButton items={undoable} />
        {items.some(({ outcome }) => outcome === "proposed") && (
          <a class="button" href="#/approvals">
            Review
          </a>
        )}
      </div>
    </div>
  );
}

export function PendingTurn({ text, steps }: NonNullable<Chat["pending"]>): VNode {
  const lines = steps.filter((step) => step.stage === "tool" || step === steps.at(-1)).map(stepWords);
  return (
    <article class="turn">
      {text && <Said by="person" text={text} />}
      <ol class="progress">
        {(lines.length > 0 ? lines : ["Sending"]).map((line, index) => (
          <li key={index}>{line}</li>
        ))}
      </ol>
    </article>
  );
}
