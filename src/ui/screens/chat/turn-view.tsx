import type { VNode } from "preact";
import type { Activity, Result } from "../../../model/action.js";
import type { AgentProgress, RunningTurn, Turn } from "../../../model/agent.js";
import { own } from "../../../model/json.js";
import { actionWords, nameWords } from "../../../model/words/names.js";
import { RunButton } from "../../acts/run-rehearsed.js";
import { UndoButton, useUndoable } from "../../acts/undo.js";
import { Badge } from "../../components/blocks.js";
import { CallButton } from "../../components/button.js";
import { Icon } from "../../components/icon.js";
import { useLive } from "../../link/hooks.js";
import { statusOf } from "../../words/outcomes.js";
import { wording } from "../../words/wording.js";
import { say } from "./chat-state.js";
import { Markdown } from "./markdown.js";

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
  weather_read: "Looking at the weather",
  energy_plan: "Looking at the energy plan",
};

function stepWords({ stage, tool = "" }: AgentProgress): string {
  if (stage !== "tool") return STAGES[stage];
  if (tool.endsWith("_set")) return `Asking to change a ${tool.replace(/_set$/, "")}`;
  return own(TOOLS, tool) ?? `Using “${nameWords(tool)}”`;
}

function Asked({ text }: { text: string }): VNode {
  return (
    <p class="bubble" data-by="person">
      <span class="unseen">Asked: </span>
      {text}
    </p>
  );
}

function Progress({ lines }: { lines: readonly string[] }): VNode {
  return (
    <ol class="progress">
      {lines.map((line, index) => (
        <li key={index}>{line}</li>
      ))}
    </ol>
  );
}

/** Oldest first. */
function requestsOf(turnId: string, activity: readonly Activity[]): Activity[] {
  return activity
    .filter(({ group, purpose }) => group === turnId && !purpose)
    .sort((a, b) => a.sequence - b.sequence);
}

interface TurnProps {
  turn: Turn;
  /** The door's present record of the conversation's requests. */
  activity: readonly Activity[];
  mayRetry: boolean;
}

export function TurnView({ turn, activity, mayRetry }: TurnProps): VNode {
  const { id, text, reply, ending, actions } = turn;
  // A turn that a crash cut short has no list of its own.
  const results =
    ending === "interrupted" && actions.length === 0
      ? requestsOf(id, activity)
      : actions.map((then) => activity.find((item) => item.id === then.id) ?? then);
  return (
    <article class="turn">
      <Asked text={text} />
      <div class="bubble" data-by="agent">
        <span class="unseen">Reply: </span>
        {/* A withheld reply quotes the account as it then stood. The present one is below. */}
        <Markdown text={ending === "withheld" ? "My reply did not pass its check." : reply} />
      </div>
      <Account title="What really happened" results={results} />
      {mayRetry && (ending === "model_failed" || ending === "interrupted") && (
        <CallButton onPress={() => say(text)}>Try again</CallButton>
      )}
    </article>
  );
}

export function RunningTurnView({
  turn,
  activity,
}: {
  turn: RunningTurn;
  activity: readonly Activity[];
}): VNode {
  const { id, text, steps } = turn;
  const lines = steps.filter((step) => step.stage === "tool" || step === steps.at(-1)).map(stepWords);
  const results = requestsOf(id, activity);
  return (
    <article class="turn">
      <Asked text={text} />
      <Progress lines={lines} />
      {results.length > 0 && <Account title="What has happened so far" results={results} />}
    </article>
  );
}

export function OutgoingMessage({ text }: { text: string }): VNode {
  return (
    <article class="turn">
      <Asked text={text} />
      <Progress lines={[useLive() ? "Sending" : "It is not known yet whether this arrived"]} />
    </article>
  );
}

/** An undo that was refused has only a result, and no record of a request. */
function isRecorded(result: Result): result is Activity {
  return "request" in result;
}

function requestWords(item: Activity): string {
  if (!item.reversal_of) return wording.fullRequest(item);
  // The parameters of any other undo are the door's own bookkeeping.
  return `Undo · ${item.request.device ? wording.request(item) : actionWords(item.request.action)}`;
}

function Account({ title, results }: { title: string; results: readonly Result[] }): VNode {
  const undoable = useUndoable(results.filter(isRecorded));
  return (
    <div class="account stack tight">
      <strong>
        <Icon name="shield" />
        {title}
      </strong>
      {results.length === 0 && <p>Nothing was changed.</p>}
      {results.map((result) => (
        <div key={result.id} class="entry-words">
          <p>{isRecorded(result) ? requestWords(result) : "An undo"}</p>
          <Badge {...statusOf(result)} />
          {result.reason !== "ok" && <small>{wording.verdict(result)}</small>}
          {isRecorded(result) && <RunButton item={result} />}
        </div>
      ))}
      <div class="inline">
        <UndoButton items={undoable} />
        {results.some(({ outcome }) => outcome === "proposed") && (
          <a class="button" href="#/approvals">
            Review
          </a>
        )}
      </div>
    </div>
  );
}
