import type { VNode } from "preact";
import type { ClimateStatus } from "../../model/climate.js";
import { Note } from "../components/blocks.js";
import { Button, CallButton } from "../components/button.js";
import { Icon } from "../components/icon.js";
import { ConfirmSheet, Sheet } from "../components/sheet.js";
import { useLive } from "../link/hooks.js";
import { call } from "../link/link.js";
import { isOwner, isPerson, useHouse } from "../state/house.js";
import { closeSheet, openSheet } from "../state/overlays.js";
import { wording } from "../words/wording.js";
import { PauseButton } from "./agent-pause.js";

function engage(rollback: boolean): Promise<void> {
  return call("kill.engage", { rollback }).then(closeSheet);
}

export function StopButton(): VNode | null {
  const { kill_switch } = useHouse();
  if (kill_switch.engaged || !isPerson()) return null;
  return (
    <button type="button" class="button stop" aria-haspopup="dialog" onClick={() => openSheet(<StopSheet />)}>
      <Icon name="stop" />
      Stop
    </button>
  );
}

/** What stopping everything does to the heating and the hot water. */
function heatingWords({ rooms: zones, heat_source: source }: ClimateStatus): string[] {
  const rooms = zones.filter(({ kind }) => kind === "room");
  const tanks = zones.filter(({ kind }) => kind !== "room");
  const heated = rooms.filter(({ heaters }) => heaters.length > 0).map(({ name }) => name);
  const boiler = source && wording.device(source.device);
  return [
    source && !source.rests_on && `${boiler} goes off, so the house will get cold.`,
    source?.rests_on && `${boiler} stays on, under its own thermostat.`,
    heated.length > 0 && `The heaters go off in: ${heated.join(", ")}.`,
    rooms.some(({ thermostats }) => thermostats.length > 0) &&
      "Valves keep their present setting. Weeks, open windows and frost protection no longer move them.",
    rooms.length === 0 &&
      "Thermostats keep their present setting. Schedules and frost rules no longer move them.",
    ...tanks.map(({ name, heaters, calls_heat_source }) =>
      heaters.length > 0 || (calls_heat_source && source?.rests_on === false)
        ? `${name} is no longer heated, and has no hygiene run.`
        : `${name} stays at its week’s present setting, and has no hygiene run.`,
    ),
  ].flatMap((sentence) => sentence || []);
}

function StopSheet(): VNode {
  const live = useLive();
  const { climate, agent_pause } = useHouse();
  return (
    <Sheet title="Stop what?">
      <div class="stack tight">
        <h3>Only the assistant</h3>
        <p>
          {agent_pause.paused ? "It is paused. " : ""}It and other agents must ask before every change. The
          heating, rules and phones carry on.
        </p>
        <PauseButton onDone={closeSheet} />
      </div>
      <div class="stack tight">
        <h3>Everything</h3>
        <p>
          No rule, assistant or phone can change anything until an owner resumes. Boosts and other timed
          changes end now. The devices’ own buttons still work.
        </p>
        <Note tone="warn" icon="flame">
          {heatingWords(climate).join(" ")}
        </Note>
      </div>
      {!live && (
        <Note tone="bad">Your home is out of reach, so it cannot be stopped from this phone right now.</Note>
      )}
      <CallButton look="danger" icon="stop" onPress={() => engage(false)}>
        Stop everything
      </CallButton>
      <CallButton onPress={() => engage(true)}>Stop, and take back the last 15 minutes</CallButton>
      <small>
        Taking back reverses what rules, the planner and agents did by themselves. It leaves people’s changes
        and protective ones.
      </small>
    </Sheet>
  );
}

function ResumeSheet(): VNode {
  return (
    <ConfirmSheet title="Resume?" confirm="Resume" onConfirm={() => call("kill.release", {})}>
      <p>
        Rooms, rules and the planner go back to work at once. Requests that came in meanwhile keep waiting for
        a yes.
      </p>
    </ConfirmSheet>
  );
}

export function StoppedBanner(): VNode | null {
  const { engaged, by, since, reason } = useHouse().kill_switch;
  if (!engaged) return null;
  const who = [by && `By ${wording.person(by)}`, since && wording.time(since)].filter(Boolean).join(", ");
  return (
    <div class="banner stopped" role="alert">
      <Icon name="stop" />
      <p>
        <strong>Everything is stopped</strong>
        <small>{[who, reason, !isOwner() && "An owner can resume"].filter(Boolean).join(" · ")}</small>
      </p>
      {isOwner() && <Button onPress={() => openSheet(<ResumeSheet />)}>Resume</Button>}
    </div>
  );
}
