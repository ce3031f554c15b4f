import { Fragment, type VNode } from "preact";
import type { ConditionPart, RuleCondition, RuleExplanation } from "../../../model/rules.js";
import { nameWords } from "../../../model/words/names.js";
import { Awaiting, Badge, Note, Section } from "../../components/blocks.js";
import { Sheet } from "../../components/sheet.js";
import { useAnswer, useRefresh } from "../../link/hooks.js";
import { readingWords, testWords } from "../../words/conditions.js";
import type { Status } from "../../words/outcomes.js";
import { wording } from "../../words/wording.js";

/** A condition can read any device, the time and the prices, so no one piece of news says when it has changed. */
const REFRESH_MS = 2000;

const KEYS: Record<RuleCondition["key"], string> = {
  when: "It starts when",
  if: "It runs only if",
  while: "It runs while",
  until: "It runs until",
};

function truthOf(value: boolean | undefined): Status {
  if (value === undefined) return { label: "Not known", tone: "warn", icon: "question" };
  return value
    ? { label: "True", tone: "good", icon: "check" }
    : { label: "Not true", tone: "quiet", icon: "cross" };
}

/** A part that does more than compare has no words, so its own text is a tap deeper. */
function Part({ part: { text, value, readings, test } }: { part: ConditionPart }): VNode {
  const { label } = truthOf(value);
  return (
    <div>
      {readings.map((reading) => (
        <p key={reading.name}>{readingWords(reading)}</p>
      ))}
      {test ? (
        <small>
          {label}: it looks for {testWords(test, readings)}
        </small>
      ) : (
        <details>
          <summary>{label}: see how it is worked out</summary>
          <code>{text}</code>
        </details>
      )}
    </div>
  );
}

/** Parts with "and" or "or" between them. Those that bind more tightly are set in, as a group. */
function Parts({ parts }: { parts: ConditionPart[] }): VNode {
  const loosest = Math.min(...parts.slice(1).map(({ join }) => join?.depth ?? 0));
  const starts = parts.flatMap(({ join }, place) =>
    place === 0 || (join?.depth ?? 0) === loosest ? place : [],
  );
  return (
    <>
      {starts.map((start, index) => {
        const group = parts.slice(start, starts[index + 1]);
        const first = group[0] as ConditionPart;
        return (
          <Fragment key={start}>
            {index > 0 && first.join && <strong class="join">{first.join.word}</strong>}
            {group.length === 1 ? (
              <Part part={first} />
            ) : (
              <div class="joined stack tight">
                <Parts parts={group} />
              </div>
            )}
          </Fragment>
        );
      })}
    </>
  );
}

function Condition({ condition: { key, value, parts } }: { condition: RuleCondition }): VNode {
  return (
    <div class="inset padded stack tight">
      <div class="inline spread">
        <strong>{KEYS[key]}</strong>
        <Badge {...truthOf(value)} />
      </div>
      <Parts parts={parts} />
    </div>
  );
}

function Body({ body: { device, conditions, skipped } }: { body: RuleExplanation["bodies"][number] }): VNode {
  const of = device ? `${wording.device(device)}: ` : "";
  return (
    <>
      {skipped && (
        <Section title={`${of}Did not run at ${wording.time(skipped.at)}`}>
          {skipped.condition ? (
            <Condition condition={skipped.condition} />
          ) : (
            <Note>A value that it works out for a step was not known.</Note>
          )}
        </Section>
      )}
      {conditions.length > 0 && (
        <Section title={`${of}Now`}>
          {conditions.map((condition, place) => (
            <Condition key={place} condition={condition} />
          ))}
        </Section>
      )}
    </>
  );
}

function summaryOf({ status: { paused, active, kind, next_run, waiting }, bodies }: RuleExplanation): string {
  const conditions = bodies.flatMap((body) => body.conditions);
  if (paused && !paused.devices) return "It is paused, so it does nothing, whatever its conditions say.";
  if (waiting.length > 0)
    return `It is due, and held up. ${[...new Set(waiting.map(({ detail }) => detail))].join(" ")}`;
  if (active) return "It is running, because its condition is true.";
  if (bodies.some(({ skipped }) => skipped)) return "It was last due at a time when it could not run.";
  if (next_run) return `It goes by the clock, and is next due ${wording.time(next_run)}.`;
  if (conditions.some(({ value }) => value === undefined))
    return "It cannot tell, because a value that it reads is not known.";
  if (kind !== "while") return "It waits for its moment, and runs once each time that comes.";
  return conditions.some(({ key, value }) => key === "while" && value)
    ? "Its condition is true, but has not been so for long enough, or its end has come."
    : "It is not running, because its condition is not true.";
}

/** Why a rule runs or does not: each part of its conditions now, and when it last let a run pass. */
export function RuleWhySheet({ id }: { id: string }): VNode {
  const { answer, problem, reload } = useAnswer("rules.why", { id }, "rules.updated");
  useRefresh(reload, answer, REFRESH_MS);
  return (
    <Sheet title={nameWords(id)}>
      {answer ? <p>{summaryOf(answer)}</p> : <Awaiting problem={problem} />}
      {answer?.bodies.map((body) => (
        <Body key={body.device} body={body} />
      ))}
    </Sheet>
  );
}
