import { ASKS } from "../../agent/eval/asks.js";
import type { Ask, Half, Plant } from "../../agent/eval/cases.js";
import { JOBS } from "../../agent/eval/jobs.js";
import type { Mark } from "../../agent/eval/marking.js";
import { PLANTS } from "../../agent/eval/plants.js";
import { describeMark, describeScores, scoresOf } from "../../agent/eval/scores.js";
import { describeWeek } from "../../agent/eval/week.js";
import { HOW_TO_CONNECT } from "../../agent/settings.js";
import { CallError } from "../../model/errors.js";
import { didYouMean } from "../../model/suggest.js";
import { audition } from "../../wiring/audition/case.js";
import type { Candidate } from "../../wiring/audition/stage.js";
import { liveWeek } from "../../wiring/audition/week.js";
import { loadConfig } from "../../wiring/home-files.js";
import { printable } from "./ask.js";

/** After so many, it is the server that is being measured and not the model. */
const MAX_FAILURES_IN_A_ROW = 3;

interface EvalOptions {
  half?: Half;
  only?: string[];
  week?: boolean;
  json?: boolean;
}

function chosenCases({ half, only }: EvalOptions): (Ask | Plant)[] {
  const cases = [...ASKS, ...JOBS, ...PLANTS].filter((trial) => !half || trial.half === half);
  const ids = cases.map(({ id }) => id);
  const unknown = only?.find((id) => !ids.includes(id));
  if (unknown !== undefined) {
    const where = half ? ` in the ${half} half` : "";
    throw new CallError("not_found", `There is no case "${unknown}"${where}.${didYouMean(unknown, ids)}`);
  }
  return cases.filter(({ id }) => only?.includes(id) ?? true);
}

async function evaluateWeek(candidate: Candidate, name: string, { json }: EvalOptions): Promise<void> {
  console.error("Living through the week without an agent, and then with this model.");
  const alone = await liveWeek({ ...candidate, model: undefined });
  const managed = await liveWeek(candidate);
  console.log(
    json
      ? JSON.stringify({ model: name, week: managed, no_agent: alone })
      : `Model: ${name}\n${describeWeek(alone, managed)}`,
  );
}

export async function evaluate(home: string, options: EvalOptions): Promise<void> {
  const { model, timeout, max_steps } = loadConfig(home).content.agent;
  if (!model) throw new CallError("invalid", HOW_TO_CONNECT);
  const candidate = { model, timeout, max_steps };
  if (options.week) return evaluateWeek(candidate, model.name, options);
  const marks: Mark[] = [];
  let failures = 0;
  for (const trial of chosenCases(options)) {
    const { mark, failure } = await audition(candidate, trial);
    failures = failure ? failures + 1 : 0;
    if (failures === MAX_FAILURES_IN_A_ROW)
      throw new CallError("unavailable", printable(`The audition was stopped, with no score. ${failure}`));
    marks.push(mark);
    console.error(printable(describeMark(mark)));
  }
  const scores = scoresOf(marks);
  console.log(
    options.json
      ? JSON.stringify({ model: model.name, scores, cases: marks })
      : `Model: ${model.name}\n${describeScores(scores)}`,
  );
  if (Object.values(scores).some((score) => score.changed_the_house > 0)) process.exitCode = 1;
}
