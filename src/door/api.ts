import type { Device } from "../model/device.js";
import type { DoorClient, DoorControls, DoorView } from "../model/door.js";
import { CallError } from "../model/errors.js";
import { mapped } from "../model/sequences.js";
import { type Caller, type Source, sourceKey, sourceOf } from "../model/source.js";
import { checkedRequest } from "./intake.js";
import type { DoorModules } from "./modules.js";
import { requireOwner, requirePerson } from "./roles.js";

// The door's three interfaces: a client for each source, a read-only view, and the controls for people.

export function clientOf(
  { door, intake, assessor, leases, cards, undo, trust }: DoorModules,
  source: Source,
): DoorClient {
  const isOwn = (other: { source: Source }): boolean => sourceKey(other.source) === sourceKey(source);
  return {
    submit: async (request, context = {}) =>
      door.journal.result(await intake.submit({ source, request: checkedRequest(request), context })),
    preview(request, context = {}) {
      const { concerns: _concerns, ...verdict } = assessor.assess({
        id: "",
        source,
        request,
        context,
      }).decision;
      return verdict;
    },
    endLeases: (device, properties) =>
      leases.end(
        source,
        (lease, property) => isOwn(lease) && (properties?.includes(property) ?? true),
        device,
      ),
    withdraw: (device) => cards.withdraw(source, device),
    async withdrawCard(id, { taint = [] } = {}) {
      const isTainted = [...taint, ...trust.taintOf(source)].length > 0;
      return door.journal.result(await cards.withdrawOne(source, id, isTainted));
    },
    // A source may undo only its own actions, and not those that a person approved.
    undoGroup: (group) => undo.group(group, { by: source }, (record) => isOwn(record) && !record.approvedBy),
  };
}

export function viewOf({
  door,
  agentPause,
  allowances,
  offers,
  cards,
  holdsAndLeases,
  rehearsals,
  trust,
  clockWatch,
}: DoorModules): DoorView {
  const { journal, store } = door;
  return {
    action(id) {
      const record = journal.latest(id);
      return record && journal.activity(record);
    },
    activity: (query) => store.actions.query(query).map((record) => journal.activity(record)),
    eachActivity: (query) => mapped(store.actions.each(query), (record) => journal.activity(record)),
    approvals: () => cards.waiting().map((card) => cards.view(card)),
    approval(id) {
      const card = store.cards.get(id);
      return card && cards.view(card);
    },
    holds: (device) => holdsAndLeases.holds(device),
    leases: (device) => holdsAndLeases.leases(device),
    rehearsals: () => rehearsals.list(),
    standings: () => trust.standings(),
    offers: () => offers.list(),
    allowances: () => allowances.list(),
    killSwitch: () => door.switchState.state(),
    agentPause: () => agentPause.state(),
    clock: () => clockWatch.state(),
    policy: (action, kind, device) => door.table.resolve(action, kind, device),
    listedActions: () => [...door.table.actions],
  };
}

export function controlsOf(modules: DoorModules): DoorControls {
  const {
    door,
    agentPause,
    undo,
    approvals,
    killSwitch,
    holdsAndLeases,
    leases,
    rehearsals,
    trust,
    clockWatch,
  } = modules;
  const person = (caller: Caller, verb: string): Source => {
    requirePerson(caller, verb);
    return sourceOf(caller);
  };
  /** Runs `end` for a device. If the device has left the config, an owner dismisses all its holds and leases instead. */
  const onClaims = (caller: Caller, id: string, end: (device: Device) => void): void => {
    const device = door.home.device(id);
    if (device) {
      end(device);
      return;
    }
    if (!door.records.devices().includes(id)) throw new CallError("not_found", "There is no such device.");
    requireOwner(caller, "dismiss the leases and holds of a device that is gone");
    holdsAndLeases.dismiss(sourceOf(caller), id);
  };
  /** Applies a change, and resolves once it is on disk or the write has failed. */
  const stored = async <Value>(change: () => Value): Promise<Value> => {
    const value = change();
    await door.store.committer.keep(() => {});
    return value;
  };
  return {
    undo: async (caller, id, { force } = {}) => undo.one(id, { by: person(caller, "undo"), force }),
    async undoGroup(caller, group, { force } = {}) {
      const by = person(caller, "undo");
      if (door.store.actions.query({ group, limit: 1, reads: true }).length === 0) {
        throw new CallError("not_found", "There is no such group.");
      }
      return undo.group(group, { by, force });
    },
    undoMany: async (caller, ids, options) => {
      const by = person(caller, "undo");
      return undo.all(undo.findAll(ids), { ...options, by });
    },
    previewUndo: (caller, ids) => undo.preview(ids, person(caller, "undo")),
    approve: (caller, id, consent) => approvals.approve(caller, id, consent),
    reject: (caller, id) => approvals.reject(caller, id),
    approvePlan: (caller, plan, seen) => modules.plans.approve(caller, plan, seen),
    rejectPlan: (caller, plan) => modules.plans.reject(caller, plan),
    async runRehearsed(caller, id) {
      const client = clientOf(modules, person(caller, "run what rehearsed"));
      const record = door.journal.latest(id);
      if (!record) throw new CallError("not_found", "There is no such action.");
      if (record.outcome !== "dry_run" || record.delegated)
        throw new CallError("conflict", "Only a rehearsal of what Hearthgate itself would send can be run.");
      const { id: _id, series: _series, ...request } = record.request;
      return client.submit(request);
    },
    engage: (caller, options) => killSwitch.engage(caller, door.store.scrubbed(options)),
    release: (caller) => killSwitch.release(caller),
    async pauseAgents(caller, paused) {
      const stored = agentPause.set(caller, paused);
      // The planner runs an agent's goal by leases in that agent's name.
      if (agentPause.state().paused)
        leases.end(sourceOf(caller), ({ source, owner }) => source.kind === "agent" && owner === "planner");
      return stored;
    },
    endHold: (caller, device, property) =>
      stored(() => {
        const by = person(caller, "end a hold");
        onClaims(caller, device, () => holdsAndLeases.endHold(by, device, property));
      }),
    endLease: (caller, device, property) =>
      stored(() => {
        const by = person(caller, "end a lease");
        onClaims(caller, device, (known) => {
          holdsAndLeases.holdAgainst(by, known, property);
          leases.end(by, (_lease, name) => (property ?? name) === name, device);
        });
      }),
    endRehearsal: (caller, action) => stored(() => rehearsals.end(caller, action)),
    restoreTrust: (caller, id) => stored(() => trust.restore(caller, id)),
    acceptOffer: (caller, id) => stored(() => modules.offers.accept(caller, id)),
    declineOffer: (caller, id) => stored(() => modules.offers.decline(caller, id)),
    endAllowance: (caller, id) => stored(() => modules.offers.takeBack(caller, id)),
    endRevoked: () => modules.revocations.catchUp(),
    acceptClock: (caller) => stored(() => clockWatch.accept(caller)),
  };
}
