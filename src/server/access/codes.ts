import type { Clock } from "../../model/clock.js";
import { DAY_MS, MINUTE_MS, SECOND_MS } from "../../model/duration.js";
import type { KeyValueStore } from "../../model/key-value-store.js";

const FORMAT = { issuer: "Hearthgate", algorithm: "SHA1", digits: 6, period: 30 } as const;
const FREE_GUESSES = 5;
const FIRST_LOCK_MS = 15 * MINUTE_MS;

export interface CodeRecord {
  /** In base32. */
  seed: string;
  /** The 30-second step of the last code that was taken. It and all before it are spent. */
  lastStep: number;
  misses: number;
  lockedUntilMs: number;
}

/** Each miss past the free ones doubles the wait, which leaves a thief about one guess a day. */
function lockMs(misses: number): number {
  return misses < FREE_GUESSES ? 0 : Math.min(FIRST_LOCK_MS * 2 ** (misses - FREE_GUESSES), DAY_MS);
}

/** One-time codes (RFC 6238), by token id. */
export class Codes {
  constructor(
    private readonly keyValues: KeyValueStore<CodeRecord>,
    private readonly clock: Clock,
  ) {}

  has(id: string): boolean {
    return this.keyValues.get(id) !== undefined;
  }

  /** Replaces any earlier seed, lifts a lock, and gives the `otpauth://` URI. */
  async enrol(id: string, label: string): Promise<string> {
    const { TOTP } = await import("otpauth");
    const generator = new TOTP({ ...FORMAT, label });
    this.keyValues.put(id, { seed: generator.secret.base32, lastStep: 0, misses: 0, lockedUntilMs: 0 });
    return generator.toString();
  }

  /** Resolves to why the code fails, if it does. */
  async refusal(id: string, code: string): Promise<string | undefined> {
    const { TOTP } = await import("otpauth");
    // From here on nothing is awaited, so racing guesses are counted one by one.
    const record = this.keyValues.get(id);
    if (!record) return 'This token has no one-time codes. Enrol it with "hearthgate token totp".';
    const nowMs = this.clock.now();
    if (record.misses >= FREE_GUESSES && nowMs < record.lockedUntilMs) {
      const minutes = Math.ceil((record.lockedUntilMs - nowMs) / MINUTE_MS);
      return `Too many wrong codes. Try again in ${minutes} min, or enrol again with "hearthgate token totp".`;
    }
    const generator = new TOTP({ ...FORMAT, secret: record.seed });
    const digits = code.replace(/\s/g, "");
    const drift = /^\d{6}$/.test(digits)
      ? generator.validate({ token: digits, timestamp: nowMs, window: 1 })
      : null;
    // Either write throws on a full disk, so no guess goes uncounted and no code works twice.
    if (drift === null) {
      const misses = record.misses + 1;
      this.keyValues.put(id, { ...record, misses, lockedUntilMs: nowMs + lockMs(misses) });
      return "That code is wrong.";
    }
    const step = Math.floor(nowMs / (FORMAT.period * SECOND_MS)) + drift;
    if (step <= record.lastStep) return "That code has been used. Wait for the next one.";
    this.keyValues.put(id, { ...record, lastStep: step, misses: 0, lockedUntilMs: 0 });
    return undefined;
  }
}
