import { type Factors, type Proof, SHELL, type TokenSummary } from "../../model/access.js";
import { CallError } from "../../model/errors.js";
import type { Approval } from "../../model/oversight.js";
import { type Caller, PEOPLE } from "../../model/source.js";
import { Codes } from "./codes.js";
import { Pairings } from "./pairings.js";
import { Passkeys } from "./passkeys.js";
import { type AccessParts, BELONGINGS, Tokens } from "./tokens.js";

/** What a passkey's answer is good for: one card as it stands, or else a change to who may come in. */
export function purposeOf(card?: Pick<Approval, "id" | "revision">): string {
  return card ? `approval ${card.id} ${card.revision}` : "access";
}

/** Who may come in. The daemon and the command line each open it on the home's database. */
export class Access {
  readonly tokens: Tokens;
  readonly pairings: Pairings;
  readonly passkeys: Passkeys;
  private readonly codes: Codes;

  constructor(parts: AccessParts, passkeyOrigin: () => string | undefined = () => undefined) {
    this.tokens = new Tokens(parts);
    this.pairings = new Pairings(parts, this.tokens);
    this.codes = new Codes(parts.keyValues(BELONGINGS.codes), parts.clock);
    this.passkeys = new Passkeys(parts.keyValues(BELONGINGS.passkeys), parts.clock, passkeyOrigin);
  }

  list(): TokenSummary[] {
    return this.tokens.list().map(({ id, ...token }) => ({ ...token, factors: this.factorsById(id) }));
  }

  /** Also for a name that has only been invited. */
  revoke(name: string, by: Caller = SHELL): void {
    const wasInvited = this.pairings.cancel(name);
    if (wasInvited && !this.tokens.idOf(name)) this.tokens.record(by, { event: "revoked", name });
    else this.tokens.revoke(name, by);
  }

  factorsOf({ name }: Caller): Factors {
    return this.factorsById(this.tokens.idOf(name) ?? "");
  }

  /** Only the command line calls this: with a route to it, a stolen token could enrol itself. */
  async enrolCodes(name: string): Promise<string> {
    const id = this.tokens.requireId(name);
    const holder = this.tokens.holderOf(id);
    if (!holder || !PEOPLE.includes(holder.role))
      throw new CallError("invalid", `Only owners and members approve, so "${name}" has no use for codes.`);
    const uri = await this.codes.enrol(id, holder.name);
    this.tokens.record(SHELL, { event: "codes_enrolled", name: holder.name });
    return uri;
  }

  /** Resolves to why a second factor fails, if it does. */
  async refusal(caller: Caller, purpose: string, { code, passkey }: Proof): Promise<string | undefined> {
    const id = this.tokens.idOf(caller.name) ?? "";
    if (passkey) return this.passkeys.refusal(id, purpose, passkey);
    if (code) return this.codes.refusal(id, code);
    const { totp, passkeys } = this.factorsById(id);
    const ways = [...(totp ? ["a one-time code"] : []), ...(passkeys > 0 ? ["a passkey"] : [])];
    return ways.length > 0
      ? `This needs ${ways.join(" or ")}.`
      : 'This needs a one-time code or a passkey, and this token has neither. Run "hearthgate token totp".';
  }

  /** For a change to who may come in. */
  async requireProof(caller: Caller, proof: Proof): Promise<void> {
    const refusal = await this.refusal(caller, purposeOf(), proof);
    if (refusal) throw new CallError("forbidden", refusal);
  }

  private factorsById(id: string): Factors {
    return { totp: this.codes.has(id), passkeys: this.passkeys.count(id) };
  }
}
