import type { HoldRecord, LeaseRecord } from "../model/records.js";
import { describeSource, sourceKey } from "../model/source.js";
import { type Candidate, type Check, deny, type Facts, propose, wallTime } from "./facts.js";

// Precedence on a property, highest first: protective rules, people, `while` rules by priority, and then the rest.

function isAnothers({ source, takesOver }: Candidate, lease: LeaseRecord | undefined): lease is LeaseRecord {
  if (!lease || sourceKey(lease.source) === sourceKey(source)) return false;
  return !(lease.standing && takesOver?.includes(lease.source.name));
}

/** Another `while` rule's lease on a value that the request sets. */
export function standingRival(request: Candidate, { claims }: Facts): LeaseRecord | undefined {
  return claims.find(({ lease }) => isAnothers(request, lease) && lease.standing)?.lease;
}

/** Why a lease keeps the request out, if it does. */
function leaseObjection(request: Candidate, lease: LeaseRecord): string | undefined {
  if (lease.protective !== request.protective) return lease.protective ? "is protective" : undefined;
  if (lease.standing && (lease.priority ?? 0) > (request.priority ?? 0)) return "has a higher priority";
  const wouldBeTakenBack = lease.standing && request.leaseMs === undefined && !request.protective;
  return wouldBeTakenBack ? "would take it straight back" : undefined;
}

function passesHold({ protective }: Candidate, { answers, personAtMs }: Facts, hold: HoldRecord): boolean {
  const holderAsks = answers !== undefined && answers.person === hold.by && answers.atMs > hold.sinceMs;
  return protective || holderAsks || (personAtMs !== undefined && personAtMs > hold.sinceMs);
}

export const hold: Check = (request, facts) => {
  const { source, device } = request;
  if (source.kind === "person") return undefined;
  const stop = source.kind === "agent" ? propose : deny;
  for (const { property, lease, hold } of facts.claims) {
    const held = `${device}.${property} is held by`;
    const objection = isAnothers(request, lease) && leaseObjection(request, lease);
    if (objection) {
      // A `while` rule renews its lease, so its deadline says nothing of when to ask again.
      const until = lease.standing ? undefined : wallTime(facts, lease.untilMs);
      const ground = { type: "lease", property, source: lease.source, until } as const;
      return stop("hold", `${held} ${describeSource(lease.source)}, which ${objection}.`, ground);
    }
    if (hold && !passesHold(request, facts, hold)) {
      const ground = { type: "hold", property, by: hold.by, until: wallTime(facts, hold.untilMs) } as const;
      return stop("hold", `${held} ${hold.by ?? "someone who changed it at the device"}.`, ground);
    }
  }
  return undefined;
};

/** A request for a room that would lose is never called done. An agent may ask a person, if that would help. */
export const outranked: Check = ({ source }, { objection }) =>
  objection &&
  (source.kind === "agent" && objection.yieldsToPerson ? propose : deny)(
    "hold",
    objection.detail,
    objection.ground,
  );
