import type { VNode } from "preact";
import { own } from "../../../model/json.js";
import { SET_WEEK } from "../../../model/kinds/room.js";
import { WEEKDAYS } from "../../../model/time-units.js";
import { ask } from "../../acts/ask.js";
import { Empty, Note } from "../../components/blocks.js";
import { Button, CallButton } from "../../components/button.js";
import { homeNowMs } from "../../state/home-clock.js";
import { house, isPerson, roomOf, useHouse } from "../../state/house.js";
import { route } from "../../state/route.js";
import { useStore } from "../../state/store.js";
import { wording } from "../../words/wording.js";
import { UndoDock } from "../home/undo-dock.js";
import { DayEditor } from "./day-editor.js";
import { type Changes, type Day, faultOf, slotsOf, weekDrafts, withChanges } from "./week-draft.js";
import { WeekGrid } from "./week-grid.js";

const MOST_STEPS = 100;
const FIRST_SETPOINTS = { room: 20, water_heater: 50 };

function today(): Day {
  const name = new Date(homeNowMs()).toLocaleDateString("en", {
    weekday: "short",
    timeZone: house().timezone,
  });
  return WEEKDAYS.find((day) => day === name.toLowerCase()) ?? "mon";
}

/** A room's week. Nothing reaches the house until it is saved. */
export function WeekScreen(): VNode {
  const { controls } = useHouse();
  const id = useStore(route).split("/")[2] ?? "";
  const drafts = useStore(weekDrafts);
  const room = roomOf(id);
  if (!room) return <Empty icon="calendar" title="There is no such room" />;
  const { day = today(), steps = [] } = own(drafts, id) ?? {};
  const changes = steps.at(-1) ?? {};
  const keep = (change: { day?: Day; steps?: Changes[] }): void =>
    weekDrafts.set({ ...weekDrafts.value, [id]: { day, steps, ...own(weekDrafts.value, id), ...change } });
  const week = withChanges(room.week, changes);
  const fault = faultOf(changes);
  const isChanged = fault !== undefined || JSON.stringify(week) !== JSON.stringify(room.week);

  async function save(): Promise<void> {
    const { outcome } = await ask({ action: SET_WEEK, device: id, params: { week } });
    // What was changed while the answer was on its way stays to be saved.
    if (outcome === "executed" && own(weekDrafts.value, id)?.steps.at(-1) === changes) keep({ steps: [] });
  }

  return (
    <>
      <div class="page wide">
        <header class="inline spread">
          <h2 class="figure">{room.name}</h2>
          <a class="button" href="#/">
            Back to Home
          </a>
        </header>
        <div class="halves">
          <WeekGrid week={week} chosen={day} onChoose={(chosen) => keep({ day: chosen })} />
          {isPerson() ? (
            <DayEditor
              day={day}
              slotsOf={(one) => slotsOf(room.week, changes, one)}
              range={own(controls, id)?.params.setpoint}
              firstSetpoint={FIRST_SETPOINTS[room.kind]}
              onChange={(more) => keep({ steps: [...steps, { ...changes, ...more }].slice(-MOST_STEPS) })}
            />
          ) : (
            <Note>{wording.week(week).join(". ")}</Note>
          )}
        </div>
      </div>
      {isChanged ? (
        <section class="dock inverse" aria-label="Unsaved changes">
          <div class="row">
            <span class="row-words" role="status">
              <strong>{fault ?? "Not saved yet"}</strong>
            </span>
            <Button
              repeats
              icon="undo"
              label="Undo the last step"
              onPress={() => keep({ steps: steps.slice(0, -1) })}
            />
            <CallButton look="primary" disabled={fault !== undefined} onPress={save}>
              Save
            </CallButton>
          </div>
        </section>
      ) : (
        <UndoDock />
      )}
    </>
  );
}
