import { CallError } from "../model/errors.js";
import { type Caller, PEOPLE } from "../model/source.js";

// The server checks roles too. The door does not rely on that.

export function requirePerson({ role }: Caller, verb: string): void {
  if (!PEOPLE.includes(role)) throw new CallError("forbidden", `Only an owner or a member can ${verb}.`);
}

export function requireOwner({ role }: Caller, verb: string): void {
  if (role !== "owner") throw new CallError("forbidden", `Only an owner can ${verb}.`);
}
