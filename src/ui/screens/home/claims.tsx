import type { VNode } from "preact";
import type { Device } from "../../../model/device.js";
import type { Hold, Lease } from "../../../model/oversight.js";
import { CallButton } from "../../components/button.js";
import { Icon } from "../../components/icon.js";
import { call } from "../../link/link.js";
import { groupsOf } from "../../state/groups.js";
import { isPerson, useHouse } from "../../state/house.js";
import { wording } from "../../words/wording.js";

function leaseWords(device: Device, first: Lease, leases: readonly Lease[]): string {
  const values = leases.flatMap(({ property, returns_to }) =>
    returns_to === undefined ? [] : [[property, returns_to]],
  );
  const back = wording.values(device.id, Object.fromEntries(values));
  if (first.owed) return `Should be back at ${back}, but has not confirmed. Hearthgate keeps trying.`;
  const set = `Set by ${wording.source(first.source)} until ${wording.time(first.until)}`;
  if (first.displaced) return `${set}, then what ${wording.source(first.displaced.source)} set goes on`;
  return back && leases.some((lease) => lease.value !== lease.returns_to)
    ? `${set}, then back to ${back}`
    : set;
}

function holdWords({ by, until }: Hold): string {
  return `Set ${by ? `by ${wording.person(by)}` : "at the device"}. Rules wait until ${wording.time(until)}`;
}

interface ClaimProps {
  words: string;
  overdue?: boolean;
  button: string;
  onEnd(): Promise<unknown>;
}

function Claim({ words, overdue, button, onEnd }: ClaimProps): VNode {
  return (
    <div class="claim" data-tone={overdue ? "warn" : undefined}>
      <Icon name={overdue ? "alert" : "clock"} />
      <small>{words}</small>
      {isPerson() && !overdue && (
        <CallButton look="plain" onPress={onEnd}>
          {button}
        </CallButton>
      )}
    </div>
  );
}

/** Who holds a device, and until when. */
export function Claims({ device }: { device: Device }): VNode {
  const house = useHouse();
  const leases = house.leases.filter((lease) => lease.device === device.id);
  const holds = house.holds.filter(
    (hold) => hold.device === device.id && !leases.some(({ property }) => property === hold.property),
  );
  const end = (method: "lease.end" | "hold.end", claims: readonly (Hold | Lease)[]): Promise<unknown> =>
    Promise.all(claims.map(({ property }) => call(method, { device: device.id, property })));
  return (
    <>
      {groupsOf(leases, ({ action_id }) => action_id).map((group) => (
        <Claim
          key={group[0].action_id}
          words={leaseWords(device, group[0], group)}
          overdue={group[0].owed}
          button="End now"
          onEnd={() => end("lease.end", group)}
        />
      ))}
      {groupsOf(holds, holdWords).map((group) => (
        <Claim
          key={group[0].property}
          words={holdWords(group[0])}
          button="Hand back"
          onEnd={() => end("hold.end", group)}
        />
      ))}
    </>
  );
}
