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

/** A token bucket, and a count of the calls that are under way. */
class Allowance {
  running = 0;
  private spent = 0;
  private atMs = 0;

  constructor(readonly perSecond: number) {}

  take(nowMs: number): boolean {
    this.spent = Math.max(0, this.spent - ((nowMs - this.atMs) / SECOND_MS) * this.perSecond);
    this.atMs = nowMs;
    if (this.spent + 1 > this.perSecond * LIMITS.burstSeconds) return false;
    this.spent += 1;
    return true;
  }
}

/** Who is calling, and whether they may, now. Every face asks before it reads a call's input. */
export class Admission {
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
    throw this.turnAway(new CallError("unauthorized", WRONG_TOKEN));
  }

  /** Only wrong secrets count, so a stranger's guesses lock nobody out. */
  turnAway(refusal: CallError): CallError {
    return this.strangers.take(this.clock.monotonic())
      ? refusal
      : new CallError("too_many", "Too many wrong secrets have been tried.");
  }

  /** Returns what to call when the call has ended. */
  admit(caller: Caller, { name, roles }: { name: string; roles: readonly Role[] }): Cancel {
    const allowance = this.allowanceFor(caller, name);
    if (!allowance.take(this.clock.monotonic()))
      throw new CallError("too_many", `This token may make ${allowance.perSecond} such calls a second.`);
    if (!roles.includes(caller.role))
      throw new CallError("forbidden", `${name} is for ${roles.join(", ")}; this token is ${caller.role}.`);
    if (allowance.running >= LIMITS.runningCallsPerToken)
      throw new CallError("too_many", `This token already has ${allowance.running} calls under way.`);
    allowance.running += 1;
    return () => {
      allowance.running -= 1;
    };
  }

  /** The switch has an allowance of its own, so that even a flood from the same token cannot use it up. */
  private allowanceFor(caller: Caller, method: string): Allowance {
    const isSwitch = method.startsWith("kill.") && method !== "kill.get" && PEOPLE.includes(caller.role);
    const key = `${isSwitch}:${caller.name}`;
    const allowance =
      this.allowances.get(key) ?? new Allowance(isSwitch ? LIMITS.switchCallsPerSecond : this.callsPerSecond);
    this.allowances.set(key, allowance);
    return allowance;
  }
}
