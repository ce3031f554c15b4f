import { implement } from "../../model/api.js";
import type { Command } from "../../model/command.js";
import type { DoorControls, DoorView } from "../../model/door.js";
import { plansOf } from "../../model/plans.js";
import { PEOPLE, READERS } from "../../model/source.js";
import { type Access, purposeOf } from "../access/access.js";
import { maySee, pauseFor, switchFor } from "../audience.js";

interface Door {
  view: DoorView;
  controls: DoorControls;
}

const nothing = (): Record<string, never> => ({});

export function approvalCommands({ view, controls }: Door, access: Pick<Access, "refusal">): Command[] {
  return [
    implement("approval.list", {
      summary: "List the cards that wait",
      route: { method: "GET", path: "/v1/approvals" },
      roles: READERS,
      run: (_, caller) => {
        const approvals = view.approvals().filter((card) => maySee(caller, card));
        return { approvals, plans: plansOf(approvals) };
      },
    }),
    implement("approval.approve", {
      summary: "Approve a card",
      route: { method: "POST", path: "/v1/approvals/:id/approve" },
      roles: PEOPLE,
      run: ({ id, revision, ...proof }, caller) =>
        controls.approve(caller, id, {
          revision,
          stepUp: () => access.refusal(caller, purposeOf(view.approval(id) ?? { id, revision: 0 }), proof),
        }),
    }),
    implement("approval.reject", {
      summary: "Reject a card",
      route: { method: "POST", path: "/v1/approvals/:id/reject" },
      roles: PEOPLE,
      run: ({ id }, caller) => controls.reject(caller, id),
    }),
    implement("approval.approve_plan", {
      summary: "Approve the cards of one agent turn",
      route: { method: "POST", path: "/v1/approval-plans/:id/approve" },
      roles: PEOPLE,
      run: async ({ id, steps }, caller) => ({ results: await controls.approvePlan(caller, id, steps) }),
    }),
    implement("approval.reject_plan", {
      summary: "Reject the cards of one agent turn",
      route: { method: "POST", path: "/v1/approval-plans/:id/reject" },
      roles: PEOPLE,
      run: async ({ id }, caller) => ({ results: await controls.rejectPlan(caller, id) }),
    }),
  ];
}

export function switchCommands({ view, controls }: Door): Command[] {
  return [
    implement("kill.get", {
      summary: "See whether the kill switch is engaged",
      route: { method: "GET", path: "/v1/kill-switch" },
      roles: READERS,
      run: (_, caller) => switchFor(caller, view.killSwitch()),
    }),
    implement("kill.set", {
      summary: "Engage the kill switch or, for an owner, release it",
      route: { method: "PUT", path: "/v1/kill-switch" },
      roles: PEOPLE,
      run: ({ engaged, ...options }, caller) =>
        engaged ? controls.engage(caller, options) : controls.release(caller),
    }),
    implement("pause.get", {
      summary: "See whether the agents are paused",
      route: { method: "GET", path: "/v1/agent-pause" },
      roles: READERS,
      run: (_, caller) => pauseFor(caller, view.agentPause()),
    }),
    implement("pause.set", {
      summary: "Pause the agents, so that all their changes wait for a person, or resume them",
      route: { method: "PUT", path: "/v1/agent-pause" },
      roles: PEOPLE,
      run: ({ paused }, caller) => controls.pauseAgents(caller, paused),
    }),
    implement("kill.engage", {
      summary: "Engage the kill switch",
      roles: PEOPLE,
      run: (options, caller) => controls.engage(caller, options),
    }),
    implement("kill.release", {
      summary: "Release the kill switch",
      roles: ["owner"],
      run: (_, caller) => controls.release(caller),
    }),
  ];
}

export function claimCommands({ view, controls }: Door): Command[] {
  return [
    implement("hold.list", {
      summary: "List the holds",
      route: { method: "GET", path: "/v1/holds" },
      roles: READERS,
      run: () => ({ holds: view.holds() }),
    }),
    implement("hold.end", {
      summary: "End a device's holds, or one property's",
      route: { method: "DELETE", path: "/v1/holds/:device" },
      roles: PEOPLE,
      run: ({ device, property }, caller) => controls.endHold(caller, device, property).then(nothing),
    }),
    implement("lease.list", {
      summary: "List the leases",
      route: { method: "GET", path: "/v1/leases" },
      roles: READERS,
      run: () => ({ leases: view.leases() }),
    }),
    implement("lease.end", {
      summary: "End a device's leases, or one property's",
      route: { method: "DELETE", path: "/v1/leases/:device" },
      roles: PEOPLE,
      run: ({ device, property }, caller) => controls.endLease(caller, device, property).then(nothing),
    }),
  ];
}

/** Rehearsals, lost trust and a doubted clock each keep things from running until an owner says so. */
export function cautionCommands({ view, controls }: Door): Command[] {
  return [
    implement("rehearsal.list", {
      summary: "List the action types that rehearse",
      route: { method: "GET", path: "/v1/rehearsals" },
      roles: READERS,
      run: () => ({ rehearsals: view.rehearsals() }),
    }),
    implement("rehearsal.end", {
      summary: "Let an action type go live",
      route: { method: "DELETE", path: "/v1/rehearsals/:action" },
      roles: ["owner"],
      run: ({ action }, caller) => controls.endRehearsal(caller, action).then(nothing),
    }),
    implement("standing.list", {
      summary: "List the agents with strikes or taint",
      route: { method: "GET", path: "/v1/standings" },
      roles: READERS,
      run: (_, caller) => ({ standings: view.standings().filter((standing) => maySee(caller, standing)) }),
    }),
    implement("standing.restore", {
      summary: "Give an agent its autonomy back",
      route: { method: "POST", path: "/v1/standings/:id/restore" },
      roles: ["owner"],
      run: ({ id }, caller) => controls.restoreTrust(caller, id).then(nothing),
    }),
    implement("clock.get", {
      summary: "Get the daemon's time",
      route: { method: "GET", path: "/v1/clock" },
      roles: READERS,
      run: () => view.clock(),
    }),
    implement("clock.accept", {
      summary: "Accept a clock that is behind the audit log",
      route: { method: "POST", path: "/v1/clock/accept" },
      roles: ["owner"],
      run: (_, caller) => controls.acceptClock(caller),
    }),
  ];
}
