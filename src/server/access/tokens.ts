import { NTFY, SHELL, type TokenView, tokenName } from "../../model/access.js";
import type { Audit, AuditData } from "../../model/audit.js";
import { type Clock, isoTime } from "../../model/clock.js";
import { CallError } from "../../model/errors.js";
import type { KeyValueStore, OpenKeyValueStore } from "../../model/key-value-store.js";
import { hashSecret, newSecret } from "../../model/secret.js";
import { type Caller, sourceOf } from "../../model/source.js";
import { didYouMean } from "../../model/suggest.js";
import type { Identify } from "../admission.js";

export interface AccessParts {
  keyValues: OpenKeyValueStore;
  audit: Pick<Audit, "record">;
  clock: Clock;
}

export interface StoredToken extends Caller {
  created_at: string;
  created_by: string;
}

/** What belongs to one token, under its id. Apart from the token, so that no write to it can undo a revocation. */
export const BELONGINGS = { codes: "access.codes", passkeys: "access.passkeys" } as const;

/** Tokens, stored under their hash, which is their id. Nothing is cached, because the command line writes too. */
export class Tokens implements TokenView {
  private readonly keyValues: KeyValueStore<StoredToken>;

  constructor(private readonly parts: AccessParts) {
    this.keyValues = parts.keyValues("access.tokens");
  }

  /** The secret is returned once, and kept nowhere. */
  create({ name, role }: Caller, by: Caller = SHELL): string {
    this.checkFree(name);
    const token = newSecret();
    const created_at = isoTime(this.parts.clock.now());
    this.keyValues.put(hashSecret(token), { name, role, created_at, created_by: by.name });
    this.record(by, { event: "created", name, role });
    return token;
  }

  /** The token alone. `Access.revoke` also ends the links that would let its holder back in. */
  revoke(name: string, by: Caller = SHELL): void {
    const id = this.requireId(name);
    // The deletion writes this too, in the same commit.
    this.parts.keyValues("access.revoked").putLater(id, this.holderOf(id));
    this.keyValues.delete(id);
    for (const storeName of Object.values(BELONGINGS))
      this.parts.keyValues(storeName).putLater(id, undefined);
    this.record(by, { event: "revoked", name });
  }

  /** By name. */
  list(): (StoredToken & { id: string })[] {
    const tokens = this.keyValues.entries().map(([id, token]) => ({ id, ...token }));
    return tokens.sort((a, b) => a.name.localeCompare(b.name));
  }

  readonly identify: Identify = (token) => {
    const id = hashSecret(token);
    const caller = this.holderOf(id);
    return caller && { caller, isValid: () => this.keyValues.get(id) !== undefined };
  };

  holderOf(id: string): Caller | undefined {
    const token = this.keyValues.get(id);
    return token && { name: token.name, role: token.role };
  }

  /** Letter case is ignored, so that no two tokens differ by it alone. */
  idOf(name: string): string | undefined {
    return this.keyValues.entries().find(([, token]) => token.name.toLowerCase() === name.toLowerCase())?.[0];
  }

  requireId(name: string): string {
    const id = this.idOf(name);
    if (id) return id;
    const names = this.list().map((token) => token.name);
    throw new CallError(
      "not_found",
      `There is no token named ${JSON.stringify(name)}.${didYouMean(name, names)}`,
    );
  }

  checkFree(name: string): void {
    const fault = tokenName.safeParse(name).error?.issues[0]?.message;
    if (fault) throw new CallError("invalid", `A token's name ${fault}.`);
    if ([SHELL.name, NTFY.name].includes(name.toLowerCase()))
      throw new CallError("conflict", `Hearthgate uses the name "${name}" itself. Choose another.`);
    if (this.idOf(name))
      throw new CallError("conflict", `"${name}" already has a token. Revoke it, or choose another name.`);
  }

  record(by: Caller, data: AuditData["token"]): void {
    this.parts.audit.record({ kind: "token", source: sourceOf(by), data });
  }
}
