import { type Pairing, SHELL } from "../../model/access.js";
import type { Calls } from "../../model/api.js";
import { isoTime } from "../../model/clock.js";
import { MINUTE_MS } from "../../model/duration.js";
import { CallError } from "../../model/errors.js";
import { hashSecret, Vouchers } from "../../model/secret.js";
import type { Caller } from "../../model/source.js";
import type { AccessParts, Tokens } from "./tokens.js";

const PAIRING_MS = 10 * MINUTE_MS;
const TICKET_MS = 15 * MINUTE_MS;

export interface Invitation {
  holder: Caller;
  /** The id of the token that made it. Left out for the shell. */
  inviter?: string;
  /** Made at the shell or with a second factor, so more than a token stands behind it. */
  vouched: boolean;
}

export interface PairingOptions {
  by?: Caller;
  /** `by` gave a second factor. */
  proven?: boolean;
  lifetimeMs?: number;
}

/** Links that turn into a token, once. */
export class Pairings {
  /** Each lets the token whose id it holds enrol a passkey. */
  readonly tickets: Vouchers<string>;
  private readonly invitations: Vouchers<Invitation>;

  constructor(
    private readonly parts: AccessParts,
    private readonly tokens: Tokens,
  ) {
    this.invitations = new Vouchers(parts.keyValues("access.pairings"), parts.clock);
    this.tickets = new Vouchers(parts.keyValues("access.tickets"), parts.clock);
  }

  create(holder: Caller, appUrl: string, options: PairingOptions = {}): Pairing {
    const { by = SHELL, proven = false, lifetimeMs = PAIRING_MS } = options;
    this.tokens.checkFree(holder.name);
    const inviter = by === SHELL ? undefined : this.tokens.requireId(by.name);
    const expiresAtMs = this.parts.clock.now() + lifetimeMs;
    const code = this.invitations.issue({ holder, inviter, vouched: proven || !inviter }, expiresAtMs);
    this.tokens.record(by, { event: "invited", ...holder });
    return { url: `${appUrl}/#pair=${code}`, expires_at: isoTime(expiresAtMs) };
  }

  /** Ends the unused links for a name. True if there were any. */
  cancel(name: string): boolean {
    return this.invitations.cancel(({ holder }) => holder.name.toLowerCase() === name.toLowerCase());
  }

  redeem(code: string): Calls["pairing.redeem"]["result"] {
    const invitation = this.invitations.redeem(code);
    // What a stolen token has minted dies with it.
    const by = invitation?.inviter ? this.tokens.holderOf(invitation.inviter) : SHELL;
    if (!invitation || !by)
      throw new CallError(
        "unauthorized",
        "This pairing link has been used or has expired. Ask for a new one.",
      );
    const token = this.tokens.create(invitation.holder, by);
    if (!invitation.vouched) return { ...invitation.holder, token };
    const ticket = this.tickets.issue(hashSecret(token), this.parts.clock.now() + TICKET_MS);
    return { ...invitation.holder, token, ticket };
  }
}
