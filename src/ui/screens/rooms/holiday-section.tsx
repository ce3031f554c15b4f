import type { VNode } from "preact";
import type { ClimateStatus } from "../../../model/climate.js";
import { ask } from "../../acts/ask.js";
import { Row, Section } from "../../components/blocks.js";
import { Button, CallButton } from "../../components/button.js";
import { Field, Form } from "../../components/fields.js";
import { useTask } from "../../link/hooks.js";
import { homeNowMs } from "../../state/home-clock.js";
import { house, isPerson, useHouse } from "../../state/house.js";
import { personalStore } from "../../state/session.js";
import { useStore } from "../../state/store.js";
import { degreesWords } from "../../words/rooms.js";
import { wording } from "../../words/wording.js";
import { DegreesStepper } from "./degrees-stepper.js";

type Moment = [date: string, time: string];

interface Draft {
  from: Moment;
  until: Moment;
  setpoint: number;
}

const draftStore = personalStore<Draft>("holiday", sessionStorage);

/** The home's own date and time, whatever zone the phone is in. Swedish writes them as date fields do. */
function momentAt(time: number | string): Moment {
  const [date = "", clock = ""] = new Date(time)
    .toLocaleString("sv", { timeZone: house().timezone })
    .split(" ");
  return [date, clock.slice(0, 5)];
}

function draftOf({ holiday, presence }: ClimateStatus): Draft {
  return holiday
    ? { from: momentAt(holiday.from), until: momentAt(holiday.until), setpoint: holiday.setpoint }
    : { from: momentAt(homeNowMs()), until: ["", "12:00"], setpoint: presence.setback };
}

function HolidayForm({ draft }: { draft: Draft }): VNode {
  const task = useTask();
  const fields = (key: "from" | "until", label: string, min?: string): VNode => {
    const [date, time] = draft[key];
    const set = (moment: Moment): void => draftStore.set({ ...draft, [key]: moment });
    return (
      <div class="moment">
        <Field
          required
          type="date"
          label={`${label} on`}
          min={min}
          value={date}
          onChange={(value) => set([value, time])}
        />
        <Field
          required
          type="time"
          label={`${label} at`}
          value={time}
          onChange={(value) => set([date, value])}
        />
      </div>
    );
  };
  async function book(): Promise<void> {
    const params = { from: draft.from.join(" "), until: draft.until.join(" "), setpoint: draft.setpoint };
    const { outcome } = await ask({ action: "holiday.set", params });
    if (outcome === "executed" || outcome === "proposed") draftStore.set(undefined);
  }
  return (
    <Form class="card padded stack" onSubmit={() => task.run(book)}>
      {fields("from", "Leave")}
      {fields("until", "Heat again", draft.from[0])}
      <small>Choose a time a few hours before you are back, so that the house is warm.</small>
      <div class="labelled-control">
        Meanwhile
        <DegreesStepper
          label="the holiday’s temperature"
          value={draft.setpoint}
          onChange={(setpoint) => draftStore.set({ ...draft, setpoint })}
        />
      </div>
      <div class="buttons">
        <Button onPress={() => draftStore.set(undefined)}>Cancel</Button>
        <Button look="primary" busy={task.busy} disabled={!task.ready}>
          Set holiday
        </Button>
      </div>
    </Form>
  );
}

export function HolidaySection(): VNode {
  const { climate } = useHouse();
  const draft = useStore(draftStore);
  const { holiday } = climate;
  const from = holiday && !holiday.running ? `from ${wording.time(holiday.from)} ` : "";
  return (
    <Section title="Holiday">
      {draft && isPerson() ? (
        <HolidayForm draft={draft} />
      ) : (
        <div class="card padded stack tight">
          <Row
            icon="suitcase"
            tone={holiday?.running ? "warn" : undefined}
            title={
              holiday ? (holiday.running ? "On holiday" : "A holiday is planned") : "No holiday is planned"
            }
            detail={
              holiday
                ? `${degreesWords(holiday.setpoint)} ${from}until ${wording.time(holiday.until)}. Set by ${wording.source(holiday.by)}.`
                : "A holiday turns every room down between two dates."
            }
          />
          {isPerson() && (
            <div class="buttons">
              <Button look={holiday ? undefined : "primary"} onPress={() => draftStore.set(draftOf(climate))}>
                {holiday ? "Change" : "Plan a holiday"}
              </Button>
              {holiday && (
                <CallButton onPress={() => ask({ action: "holiday.cancel", params: {} })}>
                  {holiday.running ? "End it now" : "Call it off"}
                </CallButton>
              )}
            </div>
          )}
        </div>
      )}
    </Section>
  );
}
