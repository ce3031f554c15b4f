import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ChannelStatus } from "../../../model/notice.js";
import { capitalise } from "../../../model/words/names.js";
import { Note, Row, Section } from "../../components/blocks.js";
import { CallButton } from "../../components/button.js";
import { call } from "../../link/link.js";
import { isPerson, useHouse } from "../../state/house.js";
import { wording } from "../../words/wording.js";

function detailOf({ kind, fault }: ChannelStatus, isTested: boolean): string {
  if (fault) return `Nothing has got through since ${wording.time(fault.since)}: ${fault.why}`;
  if (kind === "heartbeat") return "It tells you if your home server falls silent";
  return isTested ? "It took the test" : "It gets your home’s notices";
}

export function ChannelsSection(): VNode {
  const { channels } = useHouse();
  const [tested, setTested] = useState<ChannelStatus[]>([]);
  const hasNotices = channels.some(({ kind }) => kind === "notices");
  const test = async (): Promise<void> => setTested((await call("notices.test", {})).channels);
  return (
    <Section
      title="Who is told"
      tools={
        hasNotices &&
        isPerson() && (
          <CallButton look="plain" onPress={test}>
            Send a test
          </CallButton>
        )
      }
    >
      {!hasNotices && (
        <Note tone="warn">Nobody is told when something needs a person, unless this app is open.</Note>
      )}
      {channels.length > 0 && (
        <div class="card list">
          {channels.map((channel, index) => (
            <Row
              key={index}
              icon={channel.fault ? "alert" : "shield"}
              tone={channel.fault && "warn"}
              title={capitalise(channel.name)}
              detail={detailOf(
                channel,
                tested.some(({ name, fault }) => name === channel.name && !fault),
              )}
            />
          ))}
        </div>
      )}
    </Section>
  );
}
