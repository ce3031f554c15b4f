import type { VNode } from "preact";
import type { Device } from "../../../model/device.js";
import type { Hold, Lease } from "../../../model/oversight.js";
import { CallButton } from "../../components/button.js";
import { Icon } from "../../components/icon.js";
import { call } from "../../link/link.js";
import { groupsOf } from "../../state/groups.js";
import { homeNowMs, useHomeNowMs } from "../../state/home-clock.js";
import { isPerson, useHouse } from "../../state/house.js";
import { wording } from "../../words/wording.js";

/** How long a device gets to confirm the end of a lease before it is called late. */
const RETURN_MS = 30_000;

function isOverdue(device: Device, { owed, until }: Lease): boolean {
  return owed && (!device.available || homeNowMs() - Date.parse(until) > RETURN_MS);
}

function leaseWords(device: Device, first: Lease, leases: readonly Lease[]): string {
  const values = leases.flatMap(({ property, returns_to }) =>
    returns_to === undefined ? [] : [[property, returns_to]],
  );
  const back = wording.values(device.id, Object.fromEntries(values));
  if (isOverdue(device, first))
    return `Should be back at ${back}, but has not confirmed. Hearthgate keeps trying.`;
  if (first.owed) return `Going back to ${back}`;
  // A `while` rule renews its lease, so the deadline is no end time.
  const until = first.standing ? "for as long as needed" : `until ${wording.time(first.until)}`;
  const set = `Set by ${wording.source(first.source)} ${until}`;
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
  /** Left out where there is nothing to end. */
  button?: string;
  onEnd(): Promise<unknown>;
}

function Claim({ words, overdue, button, onEnd }: ClaimProps): VNode {
  return (
    <div class="claim" data-tone={overdue ? "warn" : undefined}>
      <Icon name={overdue ? "alert" : "clock"} />
      <small>{words}</small>
      {isPerson() && button && (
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
  useHomeNowMs();
  const leases = house.leases.filter((lease) => lease.device === device.id);
  const holds = house.holds.filter(
    (hold) => hold.device === device.id && !leases.some(({ property }) => property === hold.property),
  );
  const end = (method: "lease.end" | "hold.end", claims: readonly (Hold | Lease)[]): Promise<unknown> =>
    Promise.all(claims.map(({ property }) => call(method, { device: device.id, property })));
  // In one call where it can be, so that the device gets its values back in one command.
  const endLeases = (group: readonly Lease[]): Promise<unknown> =>
    group.length === leases.length ? call("lease.end", { device: device.id }) : end("lease.end", group);
  return (
    <>
      {groupsOf(leases, ({ action_id }) => action_id).map((group) => (
        <Claim
          key={group[0].action_id}
          words={leaseWords(device, group[0], group)}
          overdue={isOverdue(device, group[0])}
          button={group[0].owed ? undefined : "End now"}
          onEnd={() => endLeases(group)}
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
