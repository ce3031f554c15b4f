import { type Change, type Command, POLL_MS, type TrueDevice } from "./device.js";
import { MINUTE_MS, type Values } from "./terms.js";

/** The manual's limits: how long a device takes to settle, and how long a command may take to show. */
const SETTLE_MS = 10_000;
const LATE_MS = 10 * MINUTE_MS;

/** A change as it reached the daemon. */
export interface News extends Pick<Change, "property" | "cause"> {
  /** A hand could have caused the very same reports, so no daemon can tell. */
  likeAHand: boolean;
}

/** What the daemon has been told of one device, beside what really happened to it. */
export class Hearsay {
  /** The last that it was shown of each value. */
  readonly shown: Values = {};
  /** When an old state was last replayed after a power dip. */
  replayedMs = -Infinity;
  private commands: Command[] = [];
  private told = 0;
  /** By property: when a change last looked like a hand. */
  private readonly handMs = new Map<string, number>();

  constructor(private readonly device: TrueDevice) {}

  sent(params: Values, sentMs: number): Command {
    const command = { params, sentMs, shown: new Set<string>(), agedMs: 0 };
    this.commands = [...this.commands.filter((one) => sentMs - one.sentMs <= 2 * LATE_MS), command];
    return command;
  }

  age(byMs: number) {
    for (const command of this.commands) command.agedMs += byMs;
  }

  /** Takes note of a report that tells of the device's changes up to `upTo`, and gives those that are new. */
  hear(values: Values, upTo: number, nowMs: number): News[] {
    const news = this.device.changes.slice(this.told, upTo).map((change) => ({
      property: change.property,
      cause: change.cause,
      likeAHand: this.isLikeAHand(change, nowMs),
    }));
    for (const { property, likeAHand } of news) if (likeAHand) this.handMs.set(property, nowMs);
    this.told = Math.max(this.told, upTo);
    Object.assign(this.shown, values);
    for (const { params, shown } of this.commands) {
      for (const [name, value] of Object.entries(this.device.kept(params)))
        if (values[name] === value || values[name] === params[name]) shown.add(name);
    }
    return news;
  }

  private isLikeAHand({ cause, property, atMs, command }: Change, nowMs: number): boolean {
    // The report of the boot was lost or late, and the replayed state stood for long enough to be believed.
    if (cause === "boot") return this.replayedMs >= atMs && nowMs - this.replayedMs > SETTLE_MS;
    if (!command) return cause === "hand";
    const lagMs = nowMs - command.sentMs + command.agedMs;
    if (lagMs >= LATE_MS) return true;
    const later = this.commands.slice(this.commands.indexOf(command) + 1);
    // A report from before this command landed seemed to confirm a later one, so this one looked lost for good.
    const lookedLost = (name: string) => later.some(({ shown }) => shown.has(name));
    // It had seemed confirmed, and then a hand had seemed to change the value. So this is that hand again.
    const lookedOver = command.shown.has(property) && (this.handMs.get(property) ?? -1) >= command.sentMs;
    if (cause === "command") return lookedLost(property) || lookedOver;
    if (cause !== "side_effect") return false;
    // The command had been answered, and its side effect came long after, with nothing to tie the two together.
    const asked = Object.keys(command.params);
    const wasAnswered = asked.every((name) => command.shown.has(name) || lookedLost(name));
    return wasAnswered && lagMs > (this.device.quirks.polled ? POLL_MS : SETTLE_MS);
  }
}
