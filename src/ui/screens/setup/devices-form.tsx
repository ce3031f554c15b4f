import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { own } from "../../../model/json.js";
import { KINDS } from "../../../model/kinds/index.js";
import type { DeviceSearch } from "../../../model/setup.js";
import { count, nameWords } from "../../../model/words/names.js";
import { Note, Row, Section } from "../../components/blocks.js";
import { Button } from "../../components/button.js";
import { Field, TickRow } from "../../components/fields.js";
import { useTask } from "../../link/hooks.js";
import { call } from "../../link/link.js";
import { type Group, groupsOf } from "../../state/groups.js";
import { house } from "../../state/house.js";
import { kindsWords } from "../../words/devices.js";
import { wording } from "../../words/wording.js";
import { NEW_ROOM, SETUP } from "./addresses.js";
import { useDraft } from "./draft.js";
import { SetupForm, type SetupProps } from "./frame.js";
import { canMakeRoom } from "./room-choices.js";
import { save } from "./saving.js";

const SYSTEMS = { zigbee2mqtt: "Zigbee2MQTT", home_assistant: "Home Assistant" };

/** By key, the name that each chosen device is to have. */
type Names = Record<string, string | undefined>;
type Found = DeviceSearch["devices"][number];

function resultWords({ at, devices }: DeviceSearch): [title: string, detail: string] {
  const added = devices.filter((one) => one.added).length;
  const fresh = devices.length - added;
  return [
    fresh > 0 ? count(fresh, "new device") : "No new device",
    `Searched ${wording.time(at)}${added > 0 ? ` · ${added} added already` : ""}`,
  ];
}

function SearchCard({ status: { search, searching } }: SetupProps): VNode {
  const task = useTask();
  const look = (mdns: boolean): void => task.run(() => call("setup.search", { mdns }));
  useEffect(() => void (search || searching || look(false)), []);
  const [title, detail] = search && !searching ? resultWords(search) : ["Searching…", "Nothing is switched."];
  const disabled = searching || !task.ready;
  return (
    <div class="card padded stack">
      <div role="status">
        <Row icon="search" title={title} detail={detail} />
      </div>
      {!searching &&
        search?.faults.map((fault) => (
          <Note key={fault} tone="warn" icon="alert">
            {fault}
          </Note>
        ))}
      <div class="buttons">
        <Button disabled={disabled} onPress={() => look(false)}>
          Search again
        </Button>
        <Button disabled={disabled} onPress={() => look(true)}>
          Look for Shelly too
        </Button>
      </div>
    </div>
  );
}

function FoundRow({
  one,
  name,
  onChange,
}: {
  one: Found;
  name?: string;
  onChange(name?: string): void;
}): VNode {
  return (
    <div class="stack tight">
      <TickRow
        title={one.name}
        detail={`${one.model} · ${own(SYSTEMS, one.connector) ?? nameWords(one.connector)}`}
        on={name !== undefined}
        onChange={(on) => onChange(on ? one.name : undefined)}
      />
      {name !== undefined && (
        <Field label="Call it" required maxLength={100} value={name} onChange={onChange} />
      )}
    </div>
  );
}

export function DevicesForm({ status }: SetupProps): VNode {
  const draft = useDraft<Names>({});
  const { devices = [], unusable = [] } = status.search ?? {};
  const fresh = devices
    .filter(({ added }) => !added)
    .sort((a, b) => KINDS[a.kind].order - KINDS[b.kind].order);
  const chosen = fresh.flatMap(({ key }) => {
    const name = own(draft.value, key);
    return name === undefined ? [] : { key, name };
  });
  const next = (): string => (house().climate.rooms.length === 0 && canMakeRoom(house()) ? NEW_ROOM : SETUP);
  const all = (group: Group<Found>): VNode => (
    <Button
      look="plain"
      label={`Choose all ${kindsWords(group[0].kind).toLowerCase()}`}
      onPress={() =>
        draft.set({
          ...draft.value,
          ...Object.fromEntries(group.map(({ key, name }) => [key, draft.value[key] ?? name])),
        })
      }
    >
      Choose all
    </Button>
  );
  return (
    <>
      <SearchCard status={status} />
      {fresh.length > 0 && (
        <SetupForm
          {...{ status, draft }}
          verb={chosen.length > 0 ? `Add ${count(chosen.length, "device")}` : "Add"}
          fault={chosen.length === 0 ? "Choose the devices that Hearthgate should look after." : undefined}
          onSave={() =>
            save(
              () => call("setup.add_devices", { devices: chosen }).then(() => next),
              `${count(chosen.length, "device")} added.`,
            )
          }
        >
          {groupsOf(fresh, ({ kind }) => kind).map((group) => (
            <Section
              key={group[0].kind}
              title={kindsWords(group[0].kind)}
              tools={group.length > 1 && all(group)}
            >
              <div class="card list">
                {group.map((one) => (
                  <FoundRow
                    key={one.key}
                    one={one}
                    name={own(draft.value, one.key)}
                    onChange={(name) => draft.set({ ...draft.value, [one.key]: name })}
                  />
                ))}
              </div>
            </Section>
          ))}
          {new Set(devices.map(({ connector }) => connector)).size > 1 && (
            <Note>A device that two systems know is listed twice. Add it only once.</Note>
          )}
        </SetupForm>
      )}
      {unusable.length > 0 && (
        <Section title="Cannot be added">
          <div class="card list">
            {unusable.map(({ name, why }) => (
              <Row key={name + why} title={name} detail={why} />
            ))}
          </div>
        </Section>
      )}
      {status.search && (
        <Note>
          This finds what Zigbee2MQTT, Tasmota and Home Assistant know of. Pair a new device there first. A
          battery is added on your home server.
        </Note>
      )}
    </>
  );
}
