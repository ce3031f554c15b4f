import type { OpenCommand } from "../../model/access.js";
import { calls, implement } from "../../model/api.js";
import type { Command } from "../../model/command.js";
import type { DoorView } from "../../model/door.js";
import { CallError } from "../../model/errors.js";
import { PEOPLE, role } from "../../model/source.js";
import { type Access, purposeOf } from "../access/access.js";

export function redeemCommand({ pairings }: Access): OpenCommand {
  return {
    name: "pairing.redeem",
    summary: "Turn a pairing link's code into a token",
    path: "/pair",
    ...calls["pairing.redeem"],
    run: ({ code }: { code: string }) => pairings.redeem(code),
  };
}

export function tokenCommands(access: Access, appUrl: () => string, onRevoked: () => void): Command[] {
  const { tokens, pairings } = access;
  return [
    implement("token.list", {
      summary: "List the tokens",
      route: { method: "GET", path: "/v1/tokens" },
      roles: ["owner"],
      run: () => ({ tokens: access.list() }),
    }),
    implement("token.revoke", {
      summary: "Revoke a token: one's own or, for an owner, any",
      route: { method: "DELETE", path: "/v1/tokens/:name" },
      roles: role.options,
      run({ name }, caller) {
        if (caller.role !== "owner" && name !== caller.name)
          throw new CallError("forbidden", "Only an owner can revoke another's token.");
        access.revoke(name, caller);
        onRevoked();
        return {};
      },
    }),
    implement("pairing.create", {
      summary: "Make a single-use link that lets a phone in",
      route: { method: "POST", path: "/v1/pairings" },
      roles: ["owner"],
      async run({ name, role, ...proof }, caller) {
        // Before the proof, so that a taken name does not use up a code.
        tokens.checkFree(name);
        const proven = Boolean(proof.code || proof.passkey);
        if (proven) await access.requireProof(caller, proof);
        const pairing = pairings.create({ name, role }, appUrl(), { by: caller, proven });
        const { data } = (await import("uqr")).encode(pairing.url, { border: 4 });
        return { ...pairing, qr: data.map((row) => row.map(Number).join("")) };
      },
    }),
  ];
}

export function passkeyCommands(access: Access, view: Pick<DoorView, "approval">): Command[] {
  const { tokens, passkeys, pairings } = access;
  /** The ticket behind each enrolment under way. A cancelled prompt must not use it up. */
  const ticketsInUse = new Map<string, string>();
  return [
    implement("passkey.challenge", {
      summary: "Get a challenge for one step-up",
      route: { method: "POST", path: "/v1/passkeys/challenge" },
      roles: PEOPLE,
      run({ approval_id }, caller) {
        const card = approval_id ? view.approval(approval_id) : undefined;
        if (approval_id && !card) throw new CallError("not_found", "There is no such approval.");
        return passkeys.challenge(tokens.requireId(caller.name), purposeOf(card));
      },
    }),
    implement("passkey.begin", {
      summary: "Begin to enrol a passkey, with a pairing's ticket or a second factor",
      route: { method: "POST", path: "/v1/passkeys/begin" },
      roles: PEOPLE,
      async run({ ticket, ...proof }, caller) {
        const id = tokens.requireId(caller.name);
        if (ticket && pairings.tickets.peek(ticket) === id) ticketsInUse.set(id, ticket);
        else await access.requireProof(caller, proof);
        return passkeys.beginEnrolment(id, caller.name);
      },
    }),
    implement("passkey.finish", {
      summary: "Finish enrolling a passkey",
      route: { method: "POST", path: "/v1/passkeys/finish" },
      roles: PEOPLE,
      async run({ credential }, caller) {
        const id = tokens.requireId(caller.name);
        await passkeys.finishEnrolment(id, credential);
        pairings.tickets.redeem(ticketsInUse.get(id) ?? "");
        ticketsInUse.delete(id);
        tokens.record(caller, { event: "passkey_enrolled", name: caller.name });
        return access.factorsOf(caller);
      },
    }),
  ];
}
