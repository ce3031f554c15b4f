import { SECOND_MS } from "../model/duration.js";
import type { KeyValueStore, OpenKeyValueStore } from "../model/key-value-store.js";
import type { Scrub } from "../model/log.js";
import type { ChannelStatus, Notice } from "../model/notice.js";
import { type Channel, shorten } from "./channel.js";
import { statusOf } from "./fault.js";
import { Outbox, type OutboxParts } from "./outbox.js";
import { Repeats } from "./repeats.js";
import { type Raised, storedKey } from "./waiting.js";

// An ntfy message and a push each hold about 4,096 bytes, their buttons included.
const TITLE_BYTES = 250;
const MESSAGE_BYTES = 3000;
const LAST_TRY_MS = 2 * SECOND_MS;

export interface NotifierParts extends OutboxParts {
  /** Asked for each notice, since phones come and go. */
  channels(): Channel[];
  keyValues: OpenKeyValueStore;
  scrub: Scrub;
}

/** Hands each notice to the channels that asked for its kind. */
export class Notifier {
  private readonly outboxes = new Map<string, Outbox>();
  private readonly waiting: KeyValueStore<Raised>;
  private readonly repeats: Repeats;
  private testing?: Promise<ChannelStatus[]>;
  private isStopped = false;

  /** It takes up what the last run left at once, so that no newer notice comes before it. */
  constructor(private readonly parts: NotifierParts) {
    this.waiting = parts.keyValues("notify.waiting");
    this.repeats = new Repeats(parts.keyValues("notify.repeats"), parts.clock, (notice) => this.post(notice));
    const prefixes = parts.channels().map((channel) => this.outboxOf(channel).prefix);
    for (const store of [this.waiting, parts.faults])
      for (const [key] of store.entries())
        if (!prefixes.some((prefix) => key.startsWith(prefix))) store.putLater(key, undefined);
    for (const outbox of this.outboxes.values()) outbox.send();
    this.repeats.start();
  }

  /** Never waits. After `stop`, the notice is stored for the next start. */
  take(notice: Notice): void {
    const { channels, scrub, clock } = this.parts;
    if (!channels().some(({ events }) => events.includes(notice.event))) return;
    const title = shorten(scrub(notice.title), TITLE_BYTES);
    const message = shorten(scrub(notice.message), MESSAGE_BYTES);
    this.repeats.take({ ...notice, title, message, atMs: clock.now() });
  }

  status(): ChannelStatus[] {
    return this.parts
      .channels()
      .map((channel) => statusOf("notices", channel.name, this.outboxOf(channel).fault));
  }

  /** Tries each channel once, whatever its kinds. Callers that come meanwhile share that try. */
  test(by: string): Promise<ChannelStatus[]> {
    const notice: Notice = {
      event: "message",
      title: "Hearthgate",
      message: `This is a test from ${by}. Notices reach you here.`,
    };
    this.testing ??= Promise.all(
      this.parts.channels().map(async (channel) => {
        const outbox = this.outboxOf(channel);
        await outbox.test(notice);
        return statusOf("notices", channel.name, outbox.fault);
      }),
    ).finally(() => {
      this.testing = undefined;
    });
    return this.testing;
  }

  /** Gives what waits one brief try. */
  async stop(): Promise<void> {
    this.isStopped = true;
    this.repeats.stop();
    // In real time, as the network is.
    const deadline = AbortSignal.timeout(LAST_TRY_MS);
    await Promise.all([...this.outboxes.values()].map((outbox) => outbox.finish(deadline)));
  }

  private post(notice: Raised): void {
    const channels = this.parts.channels();
    this.keepOnly(channels);
    for (const channel of channels.filter(({ events }) => events.includes(notice.event))) {
      const outbox = this.outboxOf(channel);
      outbox.add(notice);
      if (!this.isStopped) outbox.send();
    }
  }

  private outboxOf(channel: Channel): Outbox {
    const outbox =
      this.outboxes.get(channel.key) ?? new Outbox(channel, this.waiting, storedKey(channel.key), this.parts);
    this.outboxes.set(channel.key, outbox);
    return outbox;
  }

  private keepOnly(channels: readonly Channel[]): void {
    for (const [key, outbox] of this.outboxes) {
      if (channels.some((channel) => channel.key === key)) continue;
      outbox.discard();
      this.outboxes.delete(key);
    }
  }
}
