import { z } from "zod";

export const role = z.enum(["owner", "member", "viewer", "agent", "gateway"]);
export type Role = z.infer<typeof role>;

export const PEOPLE: readonly Role[] = ["owner", "member"];
export const READERS: readonly Role[] = ["owner", "member", "viewer", "agent"];

/** The kinds of source that a policy can tell apart. */
export const sourceKind = z.enum([
  "person",
  "rule",
  "planner",
  "controller",
  "agent",
  "gateway",
  "home_assistant",
]);
export type SourceKind = z.infer<typeof sourceKind>;

/** Who asked: one token, one rule, the planner, the room controller, the built-in agent, Home Assistant, or the door itself (`system`). */
export const source = z.object({
  kind: z.enum([...sourceKind.options, "system"]),
  name: z.string(),
  /** Only a token has one. */
  role: role.optional(),
});
export type Source = z.infer<typeof source>;

export const BUILT_IN_AGENT: Source = { kind: "agent", name: "assistant" };
export const PLANNER: Source = { kind: "planner", name: "planner" };
export const CONTROLLER: Source = { kind: "controller", name: "rooms" };
/** A dashboard or an automation there. Nothing tells which. */
export const HOME_ASSISTANT = { kind: "home_assistant", name: "Home Assistant" } as const satisfies Source;
/** Whoever turned a valve by hand. */
export const DIAL: Source = { kind: "person", name: "somebody at a dial" };

/** The holder of a token. */
export interface Caller {
  name: string;
  role: Role;
}

export function sourceOf({ name, role }: Caller): Source {
  return { kind: role === "agent" || role === "gateway" ? role : "person", name, role };
}

/** Tokens have a name space of their own, so that none can pose as a rule or the built-in agent. */
export function sourceKey({ kind, name, role }: Source): string {
  return `${kind}${role ? "_token" : ""}:${name}`;
}

/** Whether a source has controls to tap and drag, so that its requests can form a series. */
export function hasControls({ kind }: Source): boolean {
  return kind === "person" || kind === "home_assistant";
}

export function describeSource({ kind, name, role }: Source): string {
  if (kind === "person" || kind === "home_assistant") return name;
  return role || kind === "rule" ? `the ${kind} "${name}"` : `the ${kind === "agent" ? kind : name}`;
}
