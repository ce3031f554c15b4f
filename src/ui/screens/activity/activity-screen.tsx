import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Outcome } from "../../../model/action.js";
import { capitalise } from "../../../model/words/names.js";
import { Awaiting, Empty, Section } from "../../components/blocks.js";
import { CallButton } from "../../components/button.js";
import { Select } from "../../components/fields.js";
import { groupsOf } from "../../state/groups.js";
import { useHouse } from "../../state/house.js";
import { OUTCOMES } from "../../words/outcomes.js";
import { wording } from "../../words/wording.js";
import { ActivityGroup } from "./activity-group.js";
import { type Filter, useActivity } from "./use-activity.js";

const PAGE = 40;
const ASKERS = Object.entries({
  person: "People",
  rule: "Rules",
  agent: "Agents",
  planner: "Planner",
  gateway: "Programs",
});
const RESULTS = (
  ["executed", "unconfirmed", "failed", "denied", "proposed", "dry_run"] satisfies Outcome[]
).map((outcome): [string, string] => [outcome, OUTCOMES[outcome].label]);

export function ActivityScreen(): VNode {
  const { devices } = useHouse();
  const [filter, setFilter] = useState<Filter>({});
  const { items, problem, showOlder } = useActivity(filter, PAGE);
  const runs = groupsOf(items ?? [], ({ id, group, purpose }) => (group ? `${group} ${purpose}` : id));
  const select = (key: keyof Filter, label: string, any: string, options: [string, string][]): VNode => (
    <Select
      label={label}
      value={filter[key] ?? ""}
      options={[["", any], ...options]}
      onChange={(value) => setFilter({ ...filter, [key]: value || undefined })}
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
      {!items && <Awaiting problem={problem} />}
      {items?.length === 0 && (
        <Empty icon="list" title="Nothing here">
          {Object.values(filter).some(Boolean)
            ? "Nothing matches these filters."
            : "Every request shows here, with who asked and what came of it."}
        </Empty>
      )}
      {groupsOf(runs, ([{ at }]) => wording.day(at)).map((day) => (
        <Section key={wording.day(day[0][0].at)} title={capitalise(wording.day(day[0][0].at))}>
          <ul class="card list">
            {day.map((run) => (
              <ActivityGroup key={run.at(-1)?.id} items={run} />
            ))}
          </ul>
        </Section>
      ))}
      {showOlder && <CallButton onPress={showOlder}>Show older</CallButton>}
    </div>
  );
}
