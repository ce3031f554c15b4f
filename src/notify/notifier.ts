import type { Clock } from "../model/clock.js";
import type { Log, Scrub } from "../model/log.js";
import type { Notice } from "../model/notice.js";
import { type Channel, shorten } from "./channel.js";
import { Outbox } from "./outbox.js";
import { Repeats } from "./repeats.js";

// An ntfy message and a push each hold about 4,096 bytes, their buttons included.
const TITLE_BYTES = 250;
const MESSAGE_BYTES = 3000;

export interface NotifierParts {
  /** Asked for each notice, since phones come and go. */
  channels(): Channel[];
  scrub: Scrub;
  clock: Clock;
  log: Log;
}

/** Hands each notice to the channels that asked for its kind. */
export class Notifier {
  private readonly outboxes = new Map<string, Outbox>();
  private readonly repeats: Repeats;

  constructor(private readonly parts: NotifierParts) {
    this.repeats = new Repeats(parts.clock, (notice) => this.post(notice));
  }

  /** Never waits. */
  take(notice: Notice): void {
    if (this.parts.channels().some(({ events }) => events.includes(notice.event))) this.repeats.take(notice);
  }

  stop(): void {
    this.repeats.stop();
    for (const outbox of this.outboxes.values()) outbox.stop();
  }

  private post(notice: Notice): void {
    const { scrub, clock, log } = this.parts;
    const title = shorten(scrub(notice.title), TITLE_BYTES);
    const message = shorten(scrub(notice.message), MESSAGE_BYTES);
    const channels = this.parts.channels();
    this.keepOnly(channels);
    for (const channel of channels.filter(({ events }) => events.includes(notice.event))) {
      const outbox = this.outboxes.get(channel.key) ?? new Outbox(channel, clock, log);
      this.outboxes.set(channel.key, outbox);
      outbox.add({ ...notice, title, message });
    }
  }

  private keepOnly(channels: readonly Channel[]): void {
    for (const [key, outbox] of this.outboxes) {
      if (channels.some((channel) => channel.key === key)) continue;
      outbox.stop();
      this.outboxes.delete(key);
    }
  }
}
