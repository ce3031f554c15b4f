import { hash } from "node:crypto";
import type { KeyValueStore, OpenKeyValueStore } from "../../src/model/key-value-store.js";
import type { State } from "../../src/model/kinds.js";

/** A battery that we have written to, from before the first write until it is seen back as its owner had it. */
export interface Loan {
  /** The mode whose writes last all went through. Left out: a sequence was cut short. */
  mode?: string;
  powerW: number;
  /** The owner's values of the points that were changed, in the order of their first change. */
  kept: State;
}

/** One battery's loan. It is on disk before the battery changes, so a killed daemon still knows what it owes. */
export class LoanBook {
  private readonly store: KeyValueStore<Loan> | undefined;
  private readonly key: string;
  current: Loan | undefined;

  /** It goes by the battery's address, so it follows a rename. That is hashed, since a URL can hold a password. */
  constructor(keyValues: OpenKeyValueStore | undefined, address: unknown) {
    this.store = keyValues?.("battery_loans");
    this.key = hash("sha256", JSON.stringify(address));
    this.current = this.store?.get(this.key);
  }

  /** Throws if the disk does not take it. */
  commit(loan: Loan): void {
    this.store?.put(this.key, loan);
    this.current = loan;
  }

  /** For what is safe to forget, and for the way back, which a full disk must not stop. */
  note(loan: Loan | undefined): void {
    this.store?.putLater(this.key, loan);
    this.current = loan;
  }
}
