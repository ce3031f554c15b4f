import type { Cancel, Clock } from "../model/clock.js";
import { SECOND_MS } from "../model/duration.js";
import { CallError } from "../model/errors.js";
import { type Caller, PEOPLE, type Role } from "../model/source.js";
import { LIMITS } from "./limits.js";

/** A token that has been shown. */
export interface Session {
  caller: Caller;
  /** False once it has been revoked. */
  isValid(): boolean;
}

export type Identify = (token: string) => Session | undefined;

export const WRONG_TOKEN = "The token is missing, wrong or revoked.";

export function worksSwitch({ role }: Caller, method: string): boolean {
  return method.startsWith("kill.") && method !== "kill.get" && PEOPLE.includes(role);
}

/** A token bucket, and a count of the calls that are under way and of their bodies. */
class Allowance {
  running = 0;
  runningBytes = 0;
  private spent = 0;
  private atMs = 0;

  constructor(readonly perSecond: number) {}

  /** Below zero after a large answer. */
  left(nowMs: number): number {
    this.spent = Math.max(0, this.spent - ((nowMs - this.atMs) / SECOND_MS) * this.perSecond);
    this.atMs = nowMs;
    return this.perSecond * LIMITS.burstSeconds - this.spent;
  }

  spend(calls: number, nowMs: number): void {
    this.left(nowMs);
    this.spent += calls;
  }

  take(nowMs: number): boolean {
    if (this.left(nowMs) < 1) return false;
    this.spent += 1;
    return true;
  }
}

/** Who is calling, and whether they may, now. Every transport asks before it reads a call's input. */
export class Admission {
  /** Since the start. */
  readonly refusals = { unauthorized: 0, forbidden: 0, too_many: 0 };
  private readonly allowances = new Map<string, Allowance>();
  private readonly strangers = new Allowance(LIMITS.wrongSecretsPerSecond);

  constructor(
    private readonly identify: Identify,
    private readonly clock: Clock,
    private readonly callsPerSecond: number,
  ) {}

  authenticate(token: string | undefined): Session {
    const session = token ? this.identify(token) : undefined;
    if (session) return session;
    throw this.turnAway(WRONG_TOKEN);
  }

  /** Whose token it is, if anyone's. It counts nothing. */
  callerOf(token: string | undefined): Caller | undefined {
    return token ? this.identify(token)?.caller : undefined;
  }

  /** Only wrong secrets count, so a stranger's guesses lock nobody out. */
  turnAway(detail: string): CallError {
    return this.strangers.take(this.clock.monotonic())
      ? this.refusal("unauthorized", detail)
      : this.refusal("too_many", "Too many wrong secrets have been tried.");
  }

  /** Returns what to call when the call has ended. */
  admit(caller: Caller, { name, roles }: { name: string; roles: readonly Role[] }): Cancel {
    const allowance = this.allowanceFor(caller, name);
    if (!allowance.take(this.clock.monotonic())) throw this.tooFast(allowance);
    if (!roles.includes(caller.role))
      throw this.refusal("forbidden", `${name} is for ${roles.join(", ")}; this token is ${caller.role}.`);
    if (allowance.running >= LIMITS.runningCallsPerToken)
      throw this.refusal("too_many", `This token already has ${allowance.running} calls under way.`);
    allowance.running += 1;
    return () => {
      allowance.running -= 1;
    };
  }

  /** Room in memory for one call's body. `take` throws if the token's other calls leave too little. */
  roomFor(caller: Caller, method: string): { take(bytes: number): void; release: Cancel } {
    const allowance = this.allowanceFor(caller, method);
    let taken = 0;
    return {
      take: (bytes) => {
        if (allowance.runningBytes + bytes > LIMITS.runningBytesPerToken)
          throw this.refusal("too_many", "This token has too many large calls under way.");
        allowance.runningBytes += bytes;
        taken += bytes;
      },
      release() {
        allowance.runningBytes -= taken;
      },
    };
  }

  /** A large body or answer is the work of many calls, and counts as such. Never against the switch. */
  weigh(caller: Caller, bytes: number): void {
    const calls = Math.floor(bytes / LIMITS.bytesPerCall);
    if (calls > 0) this.allowanceFor(caller, "").spend(calls, this.clock.monotonic());
  }

  /** For a call that was admitted along with many others, before any of them was weighed. */
  checkNotOverdrawn(caller: Caller, method: string): void {
    const allowance = this.allowanceFor(caller, method);
    if (allowance.left(this.clock.monotonic()) < 0) throw this.tooFast(allowance);
  }

  /** Whether the token could make so many calls now. It takes none of them. */
  canAfford(caller: Caller, calls: number): boolean {
    const allowance = this.allowanceFor(caller, "");
    // A token whose whole burst is less must still be able to send the batch once it has rested.
    return (
      allowance.left(this.clock.monotonic()) >= Math.min(calls, allowance.perSecond * LIMITS.burstSeconds)
    );
  }

  /** Counts so many calls more, or throws if the token has too few left. */
  take(caller: Caller, calls: number): void {
    const allowance = this.allowanceFor(caller, "");
    if (!this.canAfford(caller, calls)) throw this.tooFast(allowance);
    allowance.spend(Math.max(0, calls), this.clock.monotonic());
  }

  /** The refusal of a call that is turned away before it is read. */
  overloaded(detail: string): CallError {
    return this.refusal("too_many", detail);
  }

  private tooFast({ perSecond }: Allowance): CallError {
    return this.refusal(
      "too_many",
      `This token may make ${perSecond} such calls a second, and fewer large ones.`,
    );
  }

  private refusal(fault: keyof Admission["refusals"], detail: string): CallError {
    this.refusals[fault] += 1;
    return new CallError(fault, detail);
  }

  /** The switch has an allowance of its own, so that even a flood from the same token cannot use it up. */
  private allowanceFor(caller: Caller, method: string): Allowance {
    const isSwitch = worksSwitch(caller, method);
    const key = `${isSwitch}:${caller.name}`;
    const allowance =
      this.allowances.get(key) ?? new Allowance(isSwitch ? LIMITS.switchCallsPerSecond : this.callsPerSecond);
    this.allowances.set(key, allowance);
    return allowance;
  }
}
