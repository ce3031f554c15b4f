import type { Device } from "../../src/model/device.js";
import { KINDS } from "../../src/model/kinds.js";
import type { Policy } from "../../src/model/policy.js";
import type { LeaseRecord } from "../../src/model/records.js";
import { BUILT_IN_AGENT } from "../../src/model/source.js";
import { decide } from "../../src/policy/checks.js";
import type { Candidate, Facts } from "../../src/policy/facts.js";
import { unlistedPolicy } from "../../src/policy/resolve.js";

export const NOW = 10_000_000;

/** How a request, and what is known of it, differ from one that passes every check. */
export interface Twist {
  request?: Partial<Candidate>;
  facts?: Partial<Facts>;
  policy?: Partial<Policy>;
  device?: Partial<Device>;
}

export function caseOf(...twists: Twist[]): [Candidate, Facts] {
  const merged = (part: keyof Twist) => Object.assign({}, ...twists.map((twist) => twist[part]));
  const request: Candidate = {
    action: "thermostat.set",
    device: "hall",
    params: { setpoint: 21 },
    source: { kind: "agent", name: "assistant" },
    protective: false,
    delegated: false,
    ...merged("request"),
  };
  const facts: Facts = {
    nowMs: NOW,
    wallOffsetMs: 0,
    grants: [],
    unattended: false,
    engaged: false,
    listed: true,
    policy: {
      ...unlistedPolicy("thermostat.set"),
      params: { setpoint: { min: 17, max: 23 }, mode: { enum: ["heat"] } },
      ...merged("policy"),
    },
    tier: 1,
    device: {
      id: "hall",
      kind: "thermostat",
      available: true,
      properties: KINDS.thermostat.properties,
      safe: {},
      state: {},
      ...merged("device"),
    },
    earlier: { setpoint: 19, mode: "heat" },
    restorable: false,
    claims: [{ property: "setpoint" }],
    rehearsing: false,
    cost: 0,
    usage: [],
    moves: {},
    ...merged("facts"),
  };
  return [request, facts];
}

export const decisionOn = (...twists: Twist[]) => decide(...caseOf(...twists));

export function verdictOn(...twists: Twist[]) {
  const { outcome, reason } = decisionOn(...twists);
  return `${outcome}/${reason}`;
}

export const asRule: Twist = { request: { source: { kind: "rule", name: "evening" } } };
export const asPerson: Twist = { request: { source: { kind: "person", name: "owner", role: "owner" } } };
export const asTool: Twist = {
  request: { action: "mcp.tool", device: undefined, params: {} },
  facts: { device: undefined, earlier: {}, claims: [] },
  policy: { undo: "not_needed" },
};

export const asking = (params: Candidate["params"]): Twist => ({ request: { params } });
export const leasedBy = (lease: Partial<LeaseRecord>): Twist => ({
  facts: {
    claims: [
      { property: "setpoint", lease: { source: BUILT_IN_AGENT, untilMs: NOW + 1, ...lease } as LeaseRecord },
    ],
  },
});
