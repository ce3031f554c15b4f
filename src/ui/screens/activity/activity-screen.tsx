import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { Activity, Outcome } from "../../../model/action.js";
import { capitalise } from "../../../model/words/names.js";
import { Awaiting, Empty, Section } from "../../components/blocks.js";
import { CallButton } from "../../components/button.js";
import { Select } from "../../components/fields.js";
import { groupsOf } from "../../state/groups.js";
import { useHouse } from "../../state/house.js";
import { personalStore } from "../../state/session.js";
import { useStore } from "../../state/store.js";
import { OUTCOMES } from "../../words/outcomes.js";
import { wording } from "../../words/wording.js";
import { ActivityGroup } from "./activity-group.js";
import { OutsideEntry } from "./outside-entry.js";
import { type Filter, isRequest, useActivity } from "./use-activity.js";

const PAGE = 40;
const ASKERS = Object.entries({
  person: "People",
  rule: "Rules",
  agent: "Agents",
  planner: "Planner",
  controller: "Room controller",
  gateway: "Programs",
});
const RESULTS = (
  ["executed", "unconfirmed", "failed", "denied", "proposed", "dry_run"] satisfies Outcome[]
).map((outcome): [string, string] => [outcome, OUTCOMES[outcome].label]);

/** The filters, and how far back the person has asked to see. */
const kept = personalStore<{ filter: Filter; downTo?: number }>("activity", sessionStorage);

/** A key that is shared by all of one rule run, agent turn or run of taps. */
function runOf({ id, group, purpose, request }: Activity): string {
  return group ? `${group} ${purpose}` : (request.series ?? id);
}

export function ActivityScreen(): VNode {
  const { devices } = useHouse();
  const { filter = {}, downTo } = useStore(kept) ?? {};
  // Only a reload keeps the older pages. The next visit starts at the newest.
  useEffect(() => () => kept.set(kept.value && { filter: kept.value.filter }), []);
  const { entries, problem, showOlder } = useActivity(filter, PAGE, downTo);
  const runs = groupsOf(entries ?? [], (entry) => (isRequest(entry) ? runOf(entry) : entry));
  const select = (key: keyof Filter, label: string, any: string, options: [string, string][]): VNode => (
    <Select
      label={label}
      value={filter[key] ?? ""}
      options={[["", any], ...options]}
      onChange={(value) => kept.set({ filter: { ...filter, [key]: value || undefined } })}
    />
  );
  return (
    <div class="page">
      <div class="filters">
        {select("source_kind", "Who", "Anyone", ASKERS)}
        {select(
          "device",
          "Device",
          "Any device",
          devices
            .filter(({ properties }) => Object.values(properties).some(({ writable }) => writable))
            .map(({ id }) => [id, wording.device(id)]),
        )}
        {select("outcome", "Result", "Any result", RESULTS)}
      </div>
      {!entries && <Awaiting problem={problem} />}
      {entries?.length === 0 && (
        <Empty icon="list" title="Nothing here">
          {Object.values(filter).some(Boolean)
            ? "Nothing matches these filters."
            : "Every request and every change at a device shows here, with who was behind it."}
        </Empty>
      )}
      {groupsOf(runs, ([{ at }]) => wording.day(at)).map((day) => (
        <Section key={wording.day(day[0][0].at)} title={capitalise(wording.day(day[0][0].at))}>
          <ul class="card list">
            {day.map(([newest, ...others]) => {
              if (!isRequest(newest)) return <OutsideEntry key={newest.sequence} change={newest} />;
              const earlier = others.filter(isRequest);
              return <ActivityGroup key={(earlier.at(-1) ?? newest).id} items={[newest, ...earlier]} />;
            })}
          </ul>
        </Section>
      ))}
      {showOlder && (
        <CallButton onPress={async () => kept.set({ filter, downTo: await showOlder() })}>
          Show older
        </CallButton>
      )}
    </div>
  );
}
