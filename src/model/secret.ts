import { createHash, randomBytes } from "node:crypto";
import type { Clock } from "./clock.js";
import type { KeyValueStore } from "./key-value-store.js";
import { SECRET_PREFIX } from "./log.js";

export function newSecret(): string {
  return SECRET_PREFIX + randomBytes(24).toString("base64url");
}

/** What is stored in a secret's place. With 192 random bits there is nothing to guess, so a fast hash will do. */
export function hashSecret(secret: string): string {
  return createHash("sha256").update(secret).digest("hex");
}

export interface Voucher<Grant> {
  grant: Grant;
  issuedAtMs: number;
  expiresAtMs: number;
}

/** Secrets that each grant one thing, once, for a while. */
export class Vouchers<Grant> {
  constructor(
    private readonly keyValues: KeyValueStore<Voucher<Grant>>,
    private readonly clock: Clock,
  ) {}

  issue(grant: Grant, expiresAtMs: number): string {
    for (const [key, voucher] of this.keyValues.entries()) {
      if (!this.isLive(voucher)) this.keyValues.putLater(key, undefined);
    }
    const secret = newSecret();
    this.keyValues.put(hashSecret(secret), { grant, issuedAtMs: this.clock.now(), expiresAtMs });
    return secret;
  }

  /** What it would grant, without using it up. */
  peek(secret: string): Grant | undefined {
    const voucher = this.keyValues.get(hashSecret(secret));
    return voucher && this.isLive(voucher) ? voucher.grant : undefined;
  }

  redeem(secret: string): Grant | undefined {
    const grant = this.peek(secret);
    return grant !== undefined && this.keyValues.delete(hashSecret(secret)) ? grant : undefined;
  }

  /** True if there were any. */
  cancel(matches: (grant: Grant) => boolean): boolean {
    const cancelled = this.keyValues.entries().filter(([, { grant }]) => matches(grant));
    for (const [key] of cancelled) this.keyValues.delete(key);
    return cancelled.length > 0;
  }

  /** Also expires a voucher if the clock has gone far back, which would otherwise extend its life. */
  private isLive({ issuedAtMs, expiresAtMs }: Voucher<Grant>): boolean {
    return Math.abs(this.clock.now() - issuedAtMs) < expiresAtMs - issuedAtMs;
  }
}
