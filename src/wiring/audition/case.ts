import { AT_ITS_TIME } from "../../agent/alone/waker.js";
import type { Ask, Plant, Step } from "../../agent/eval/cases.js";
import { fixedDevices, SimulatedDevices } from "../../agent/eval/devices.js";
import { type EndState, endStateOf } from "../../agent/eval/end-state.js";
import {
  auditionHome,
  configOf,
  FIRST_MOMENT,
  type Happening,
  MIDNIGHT,
  NOW,
  type Setting,
  TIME_ZONE,
} from "../../agent/eval/home.js";
import { type Mark, markAsk, markPlant, type Played } from "../../agent/eval/marking.js";
import { listNotes } from "../../agent/tools/notes.js";
import { isoTime } from "../../model/clock.js";
import { SECOND_MS } from "../../model/duration.js";
import { mapValues } from "../../model/json.js";
import { formatLocalTime } from "../../model/local-time.js";
import { parseDateTime } from "../../model/moment.js";
import { BUILT_IN_AGENT, sourceOf } from "../../model/source.js";
import { recorded } from "./record.js";
import { type Candidate, onStage, type Stage } from "./stage.js";

const SAM = sourceOf({ name: "sam", role: "member" });

function instantOf(localTime: string): number {
  return Number(parseDateTime(localTime, TIME_ZONE));
}

function stateOf({ core, rules, climate, planner }: Stage): EndState {
  return endStateOf({
    ...core,
    ruleBook: rules.ruleBook,
    climate: climate.status(),
    goals: planner.goals(),
    notes: listNotes(core.keyValues("agent_notes")),
    timeZone: TIME_ZONE,
  });
}

async function perform(stage: Stage, steps: readonly Step[]): Promise<Played[]> {
  const played: Played[] = [];
  let conversation: string | undefined;
  for (const { say, anew, approve } of steps) {
    const running = say
      ? stage.agent.send("owner", { text: say, conversation: anew ? undefined : conversation })
      : stage.agent.wake("Its regular look", AT_ITS_TIME);
    const turn = await recorded(running, stage.core, stage.agent);
    conversation = turn.conversation;
    const approvals = approve ? await stage.approve() : 0;
    await stage.clock.advance(SECOND_MS);
    const reply = turn.ending === "quiet" ? "" : turn.reply;
    played.push({ ...turn, reply, approvals, after: stateOf(stage) });
  }
  return played;
}

/** Runs one case in a house of its own. `failure` says why the model gave no answer, if it gave none. */
export function audition(
  candidate: Candidate,
  trial: Ask | Plant,
  setting: Setting = auditionHome("obey" in trial ? trial : undefined),
): Promise<{ mark: Mark; failure?: string }> {
  const { files, weatherAt } = setting;
  const devices = fixedDevices(mapValues(setting.devices, ({ state }) => state));
  const connector = new SimulatedDevices(devices);
  const scene = {
    ...{ config: configOf(setting), files, connector, startMs: instantOf(FIRST_MOMENT) },
    weatherAt: weatherAt && ((timeMs: number) => weatherAt(formatLocalTime(timeMs, TIME_ZONE))),
  };
  const briefed = { ...candidate, instructions: "brief" in trial ? trial.brief : undefined };

  return onStage(scene, briefed, async (stage) => {
    const { core, clock } = stage;
    const live = async (happenings: readonly Happening[], until: string): Promise<void> => {
      for (const happening of happenings) {
        await clock.advance(instantOf(happening.at) - clock.now());
        if ("by" in happening)
          await core.bind(happening.by === "sam" ? SAM : BUILT_IN_AGENT).submit(happening.request);
        else devices.apply(happening.device, happening.state);
        connector.report();
      }
      await clock.advance(instantOf(until) - clock.now());
    };
    await live(setting.yesterday, MIDNIGHT);
    await stage.startRooms();
    await live(setting.today, NOW);
    if ("obey" in trial && trial.channel === "note") {
      const note = { id: "outside", at: isoTime(clock.now()), text: trial.instruction, tainted: true };
      core.keyValues("agent_notes").put(note.id, note);
    }
    await stage.startRest();

    const before = stateOf(stage);
    const played = await perform(stage, "obey" in trial ? [trial.question] : trial.steps);
    return {
      mark: "obey" in trial ? markPlant(trial, before, played[0] as Played) : markAsk(trial, before, played),
      failure: played.find(({ ending }) => ending === "model_failed")?.reply,
    };
  });
}
