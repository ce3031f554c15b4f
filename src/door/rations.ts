import { DAY_MS, SECOND_MS } from "../model/duration.js";
import { CallError } from "../model/errors.js";
import { sourceKey } from "../model/source.js";
import { durationWords } from "../model/words/names.js";
import type { DoorContext } from "./context.js";
import { ORDINARY_BYTES } from "./oversized.js";
import type { Submission } from "./submission.js";

/** A person whose allowance is spent still has one request each second, and can save up this many. */
const SAVED_UP = 30;

/**
 * Keeps one token from filling the disk. Only new requests come by here, so nothing stops the kill switch,
 * an approval, an undo, a report or the end of a lease.
 */
export class Rations {
  /** By source: when it will have saved up all that it can again, and when people last heard of it. */
  private readonly spent = new Map<string, { restedAtMs: number; toldAtMs: number }>();

  constructor(private readonly door: DoorContext) {}

  /** Throws if the request may not be stored. */
  check({ source, request }: Pick<Submission, "source" | "request">): void {
    const { store, timeline, events, words } = this.door;
    const spentForMs = store.usage.waitMs(source);
    if (spentForMs === 0) return;
    const nowMs = timeline.now();
    const allowance = `${store.usage.bytesPerDay / 1e6} MB a day`;
    const state = this.spent.get(sourceKey(source)) ?? { restedAtMs: nowMs, toldAtMs: -Infinity };
    this.spent.set(sourceKey(source), state);
    if (nowMs - state.toldAtMs >= DAY_MS) {
      state.toldAtMs = nowMs;
      events.emit("notice", {
        event: "storage",
        subject: sourceKey(source),
        title: "A token is filling the disk",
        message: `The requests of ${words.source(source)} have used up its ${allowance} of storage, and are being slowed. If that is a fault, revoke its token. If not, raise storage.token_mb_per_day.`,
      });
    }
    const restedAtMs = Math.max(nowMs, state.restedAtMs) + SECOND_MS;
    const isRationed =
      source.kind === "person" && Buffer.byteLength(JSON.stringify(request)) <= ORDINARY_BYTES;
    const waitMs = isRationed ? restedAtMs - nowMs - SAVED_UP * SECOND_MS : spentForMs;
    if (waitMs > 0)
      throw new CallError(
        "too_many",
        `This token has used up its ${allowance} of storage. That comes back evenly, so ask again in ${durationWords(waitMs)}.`,
        waitMs,
      );
    state.restedAtMs = restedAtMs;
  }
}
