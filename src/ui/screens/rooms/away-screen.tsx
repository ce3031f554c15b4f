import type { VNode } from "preact";
import type { ClimateStatus } from "../../../model/climate.js";
import { ask } from "../../acts/ask.js";
import { Row, Section } from "../../components/blocks.js";
import { Segments } from "../../components/fields.js";
import { useTask } from "../../link/hooks.js";
import { isPerson, useHouse } from "../../state/house.js";
import { degreesWords } from "../../words/rooms.js";
import { wording } from "../../words/wording.js";
import { UndoDock } from "../home/undo-dock.js";
import { HolidaySection } from "./holiday-section.js";

function presenceWords({ home, by, devices, setback }: ClimateStatus["presence"]): string {
  const said = by && `Said by ${wording.source(by)}${devices.length > 0 ? ", until somebody arrives" : ""}.`;
  const isLeaving = home && !by && devices.length > 0 && devices.every((device) => device.home === false);
  const effect = home
    ? `With nobody home, the rooms go to ${degreesWords(setback)}.`
    : `The rooms are set back to ${degreesWords(setback)}.`;
  return [said, isLeaving && "Everybody has just left.", effect].filter(Boolean).join(" ");
}

function PresenceSection(): VNode {
  const { presence } = useHouse().climate;
  const task = useTask();
  return (
    <Section title="Who is home">
      <div class="card list">
        <div class="stack tight">
          <Row
            icon="home"
            tone={presence.home ? "good" : "warn"}
            title={presence.home ? "Somebody is home" : "Nobody is home"}
            detail={presenceWords(presence)}
          />
          {isPerson() && (
            <Segments
              label="Who is home"
              value={presence.home ? "home" : "away"}
              options={[
                ["home", "We are home"],
                ["away", "We are out"],
              ]}
              disabled={!task.ready}
              onChange={(choice) =>
                task.run(() => ask({ action: "presence.set", params: { home: choice === "home" } }))
              }
            />
          )}
        </div>
        {presence.devices.map(({ device, home }) => (
          <Row
            key={device}
            icon="person"
            tone={home ? "good" : undefined}
            title={wording.device(device)}
            detail={home === undefined ? "Not known, which counts as at home" : home ? "At home" : "Out"}
          />
        ))}
      </div>
    </Section>
  );
}

export function AwayScreen(): VNode {
  return (
    <>
      <div class="page">
        <PresenceSection />
        <HolidaySection />
      </div>
      <UndoDock />
    </>
  );
}
