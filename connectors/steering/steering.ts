import type { Abilities, DeviceCommand, LeaseTimer, Report, SendOutcome } from "../../src/model/connector.js";
import { messageOf } from "../../src/model/errors.js";
import { own } from "../../src/model/json.js";
import type { State } from "../../src/model/kinds.js";
import { type DriverContext, inSteps, notSent, SENT } from "../driver.js";
import { ModeCheck } from "../mode-check.js";
import { type Readings, reportOf } from "../reading.js";
import { Watchdog } from "../watchdog.js";
import { LoanBook } from "./loan.js";
import {
  DEFAULT_POWER_W,
  effectsOf,
  LEAST_POWER_W,
  meets,
  modesOf,
  offeredModes,
  pointsIn,
  powerPointOf,
  shownMode,
  withModes,
} from "./modes.js";
import { feeding, intoAuto, intoForced, NoWay, type Sequence, type Situation } from "./sequence.js";
import type { Mode, SteeredDevice } from "./settings.js";

/** Neither forced nor as its owner had it. A report of `auto` would tell the door that nothing is owed. */
const UNFINISHED = "unfinished";
/** A power that is set in whole percent reads back this far from what was asked. */
const ROUNDING_W = 100;

/** How a battery's points are reached. */
export interface Wire {
  /** Whatever says which battery this is. */
  address: unknown;
  /** What the device offers and reports apart from its modes. */
  abilities: Abilities;
  write(values: State, signal: AbortSignal): Promise<SendOutcome>;
  /** Throws if the device cannot be read. Left out for one that only speaks by itself. */
  read?(signal: AbortSignal): Promise<Readings>;
}

function isSureFailure({ status }: SendOutcome): boolean {
  return status === "refused" || status === "not_sent";
}

/** Takes a battery through the modes of its mapping, and tells which one it is in. */
class Steering {
  private readonly loans: LoanBook;
  private readonly watchdog: Watchdog | undefined;
  private points: Readings = {};
  private flowW: number | undefined;
  /** For the next charge or discharge that names no power. */
  private restingPowerW: number;
  private check: ModeCheck | undefined;
  private writing: Promise<unknown> | undefined;
  /** Aborts when the door has its answer to the latest command. */
  private awaited: AbortSignal | undefined;
  private feed: AbortController | undefined;

  constructor(
    private readonly device: SteeredDevice,
    private readonly wire: Wire,
    private readonly context: DriverContext,
  ) {
    this.loans = new LoanBook(context.keyValues, wire.address);
    this.restingPowerW = device.default_power_w ?? DEFAULT_POWER_W;
    if (device.watchdog)
      this.watchdog = new Watchdog(context, device.watchdog.every, (mode) => void this.keepUp(mode));
    context.stopped.addEventListener("abort", () => this.feed?.abort());
  }

  private get fullPowerW(): number | undefined {
    const amount = Number(own(this.points, this.device.full_power ?? ""));
    return amount >= LEAST_POWER_W ? Math.floor(amount) : undefined;
  }

  /** Takes note of what the device has said, and gives the mode and the power that follow from it. */
  observe(points: Readings, flowW?: unknown): Report {
    this.learn(points);
    if (typeof flowW === "number") this.flowW = flowW;
    // A mode that shows halfway would confirm the command, and so cut off its remaining writes.
    if (this.writing) return { state: {} };
    if (this.isHandedBack()) this.loans.note(undefined);
    const mode = this.mode();
    if (mode === undefined) return reportOf({ mode: null });
    // The device may need a moment to show what it has just been told.
    if (mode === UNFINISHED && this.awaited?.aborted === false) return { state: {} };
    const hasPower = Object.values(offeredModes(this.device)).some(powerPointOf);
    const state = { mode, ...(hasPower && { power_w: this.powerIn(mode) }) };
    const isProven = this.isFollowed(mode) || own(modesOf(this.device), mode)?.read !== undefined;
    return { state, ...(!isProven && { bridgeOnly: true }) };
  }

  /** Sends the `mode` and `power_w` of a command, and calls `others` for whatever else it sets. */
  async send(
    { params: { mode, power_w, ...rest }, timer }: DeviceCommand,
    done: AbortSignal,
    others: (params: State) => Promise<SendOutcome>,
  ): Promise<SendOutcome> {
    this.watchdog?.follow(timer);
    const settings = Object.keys(rest).length > 0 ? [() => others(rest)] : [];
    if (mode === undefined && power_w === undefined) return inSteps(settings);
    this.feed?.abort();
    this.awaited = done;
    const steer = (): Promise<SendOutcome> =>
      this.steer(mode?.toString(), power_w as number | undefined, done);
    // The way back to auto waits for nothing that could fail.
    const steps = mode === "auto" ? [steer, ...settings] : [...settings, steer];
    // A command that has run out of time must have noted how far it got.
    const writing = Promise.allSettled([this.writing]).then(() => inSteps(steps));
    this.writing = writing;
    try {
      return await writing;
    } finally {
      if (this.writing === writing) this.writing = undefined;
    }
  }

  sustain(timer: LeaseTimer | undefined): void {
    this.watchdog?.follow(timer);
  }

  private async steer(
    asked: string | undefined,
    askedW: number | undefined,
    done: AbortSignal,
  ): Promise<SendOutcome> {
    const offered = offeredModes(this.device);
    if (asked !== undefined && own(modesOf(this.device), asked) && !own(offered, asked))
      return notSent(
        `Nothing would end ${asked} if Hearthgate died, so it needs allow_no_watchdog in its config.`,
      );
    // The way out of our own mode waits for no read. On a slow link that could take all the time there is.
    const running = this.loans.current?.mode ?? "auto";
    const isEnding = asked === "auto" && running !== "auto" && this.mode() === running;
    const fault = isEnding ? undefined : await this.refresh(done);
    if (fault) return notSent(`The battery could not be read: ${fault}.`);
    const name = asked ?? this.mode() ?? UNFINISHED;
    // A power alone must not take over another controller's mode, since no lease would then end it.
    const isOurs = asked !== undefined || this.loans.current?.mode === name;
    if (!isOurs && powerPointOf(own(offered, name)))
      return notSent(`Something else has put it in ${name}. To take over, set the mode too.`);
    const mode = name === "auto" || !isOurs ? undefined : own(offered, name);
    const now = { points: this.points, isFresh: this.wire.read !== undefined, loan: this.loans.current };
    this.check = undefined;
    try {
      if (mode) return await this.force(name, mode, askedW ?? this.powerIn(this.mode()), now, done);
      if (askedW !== undefined) this.restingPowerW = askedW;
      if (asked === undefined) return SENT;
      const outcome = await this.handBack(now, done);
      if (asked === "auto" || outcome.status !== "sent") return outcome;
      return { status: "unknown", detail: `Its mapping has no way to "${asked}", so it was sent to auto.` };
    } catch (error) {
      if (error instanceof NoWay) return notSent(error.message);
      throw error;
    }
  }

  private learn(points: Readings): void {
    const earlierW = this.fullPowerW;
    this.points = { ...this.points, ...points };
    if (this.fullPowerW !== earlierW)
      this.context.reporter.describe(withModes(this.wire.abilities, this.device, this.fullPowerW));
  }

  /** Gives the reason if the device could not be read. */
  private async refresh(done: AbortSignal): Promise<string | undefined> {
    try {
      this.learn((await this.wire.read?.(done)) ?? {});
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  }

  private async force(
    name: string,
    mode: Mode,
    powerW: number,
    now: Situation,
    done: AbortSignal,
  ): Promise<SendOutcome> {
    const { writes, kept } = intoForced(this.device, mode, powerW, now);
    try {
      this.loans.commit({ powerW, kept });
    } catch (error) {
      return notSent(`The owner's settings could not be saved: ${messageOf(error)}`);
    }
    const unchanged = [...writes];
    const outcome = await inSteps(
      writes.map((step) => async () => {
        const result = await this.wire.write(step, done);
        if (!isSureFailure(result)) unchanged.shift();
        return result;
      }),
    );
    if (outcome.status === "sent") this.loans.note({ mode: name, powerW, kept });
    else if (isSureFailure(outcome)) this.loans.note(now.loan);
    else this.loans.note({ powerW, kept: stillOwed({ writes: unchanged, kept }, now) });
    return outcome;
  }

  /** Goes on past a failure, since one point that always fails must not keep the others from going back. */
  private async handBack(now: Situation, done: AbortSignal): Promise<SendOutcome> {
    const { writes, kept } = intoAuto(this.device, now);
    const loan = { powerW: this.restingPowerW, kept };
    const outcomes: SendOutcome[] = [];
    this.loans.note(loan);
    for (const step of writes) {
      const outcome = await this.wire.write(step, done);
      outcomes.push(outcome);
      if (outcome.status !== "sent" && done.aborted) break;
    }
    const failure = outcomes.find((outcome) => outcome.status !== "sent");
    const isUntouched = failure && outcomes.every(isSureFailure);
    // Without a loan no lease is owed either, so nothing would come to finish this one.
    if (isUntouched || (failure && !now.loan)) this.loans.note(now.loan);
    else if (!failure) this.loans.note({ ...loan, mode: "auto" });
    if (!failure || isUntouched) return failure ?? SENT;
    const through = outcomes.filter(({ status }) => status === "sent").length;
    return {
      status: "unknown",
      detail: `Only ${through} of ${writes.length} steps went through. ${failure.detail}`,
    };
  }

  private isHandedBack(): boolean {
    const loan = this.loans.current;
    if (loan?.mode !== "auto" || shownMode(this.device, this.points) !== "auto") return false;
    return Object.entries(loan.kept).every(([point, value]) => meets(value, this.points[point]));
  }

  private mode(): string | undefined {
    const loan = this.loans.current;
    const shown = shownMode(this.device, this.points);
    if (!loan) return shown;
    const written = own(modesOf(this.device), loan.mode ?? "");
    if (written && !written.read && loan.mode !== "auto") return loan.mode;
    return !written || shown === "auto" ? UNFINISHED : shown;
  }

  private powerIn(mode: string | undefined): number {
    const loan = this.loans.current;
    const place = powerPointOf(own(modesOf(this.device), mode ?? ""));
    const isForced = loan?.mode === mode && mode !== "auto";
    const askedW = loan && isForced ? loan.powerW : Math.min(this.restingPowerW, this.fullPowerW ?? Infinity);
    const amount = place && this.points[place.point];
    if (!place || typeof amount !== "number") return askedW;
    const shownW =
      place.sign * amount * (place.name === "power_w" ? 1 : (this.fullPowerW ?? Number.NaN) / 100);
    return shownW >= 0 && Math.abs(shownW - askedW) > ROUNDING_W ? Math.round(shownW) : askedW;
  }

  private isFollowed(mode: string): boolean {
    if (this.check?.mode !== mode)
      this.check = new ModeCheck(mode, effectsOf(this.device), this.context.clock);
    const finding = this.check.observe(this.flowW);
    if (finding === "ignored")
      this.context.reporter.warnOnce(
        `has a flow that the mode ${mode} rules out. Another controller may overrule it, or its mapping is wrong`,
      );
    return finding === "followed";
  }

  /** Feeding only keeps a mode. One that has lapsed, or never arrived, takes a new request. */
  private async keepUp(name: string): Promise<void> {
    const [loan, mode] = [this.loans.current, own(offeredModes(this.device), name)];
    if (this.writing || !mode || loan?.mode !== name || this.mode() !== name) return;
    this.feed?.abort();
    this.feed = new AbortController();
    const { signal } = this.feed;
    try {
      const writes = feeding(this.device, mode, loan.powerW, this.points);
      const outcome = await inSteps(writes.map((step) => () => this.wire.write(step, signal)));
      if (outcome.status === "refused") throw new Error(outcome.detail);
    } catch (error) {
      this.context.reporter.warnOnce(`could not be kept in ${name}: ${messageOf(error).replace(/\.$/, "")}`);
    }
  }
}

/** What is owed after a sequence that stopped before `writes`. A point that was refused may be refused for ever. */
function stillOwed({ writes, kept }: Sequence, { loan }: Situation): State {
  const untouched = pointsIn(writes).filter((point) => own(loan?.kept, point) === undefined);
  return Object.fromEntries(Object.entries(kept).filter(([point]) => !untouched.includes(point)));
}

/** Describes a mapped device to the home. Undefined for one that has no `modes`. */
export function steeringFor(device: SteeredDevice, context: DriverContext, wire: Wire): Steering | undefined {
  context.reporter.describe(withModes(wire.abilities, device));
  return device.modes && new Steering(device, wire, context);
}
