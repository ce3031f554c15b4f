import type { Clock } from "../../src/model/clock.js";
import type { Value } from "../../src/model/kinds.js";
import type { Binding } from "./exposes.js";

/** One Zigbee read gives up after 10 s. */
const ANSWER_WITHIN_MS = 12_000;
const MAX_QUESTIONS = 3;

/** Who vouches for a value in a message. `nobody`: it may be only our own command, come back. */
export type Witness = "device" | "bridge" | "nobody";

interface Doubt {
  value: Value;
  /** The bridge's cache holds the value, so every message will now repeat it. */
  cached: boolean;
  /** The bridge will put it there without the device's word. */
  echoes: boolean;
  /** The device has reported other values since, as a cover does on its way. */
  moved: boolean;
  questions: number;
  askedAtMs?: number;
}

/**
 * Zigbee2MQTT echoes a command as state, and repeats its whole cache in each message, with nothing to mark
 * either. So a commanded value is withheld until the device has been read again and the answer still holds it.
 */
export class Doubts {
  private readonly open = new Map<string, Doubt>();

  constructor(
    private readonly clock: Clock,
    private readonly read: (binding: Binding) => void,
  ) {}

  raise(binding: Binding, value: Value, echoes: boolean): void {
    const doubt = { value, echoes, cached: false, moved: false, questions: 0 };
    this.open.set(binding.name, doubt);
    if (!echoes && binding.gettable) this.ask(binding, doubt);
  }

  /** A read failed, or the bridge went away: the next message is no answer. */
  forgetQuestions(): void {
    for (const doubt of this.open.values()) doubt.askedAtMs = undefined;
  }

  /** Whether this is the value of our last command, and a message has carried it yet. */
  standingOf({ name }: Binding, value: Value): "awaited" | "echoed" | undefined {
    const doubt = this.open.get(name);
    if (doubt?.value !== value) return undefined;
    return doubt.cached ? "echoed" : "awaited";
  }

  /** `news` holds the keys in which the message differs from the one before. */
  witness(binding: Binding, value: Value, news: readonly string[]): Witness {
    const doubt = this.open.get(binding.name);
    if (!doubt) return "device";
    if (value !== doubt.value) {
      // Before the echo, this is the old value again. After it, only the device can have changed the cache.
      if (doubt.cached) this.open.delete(binding.name);
      doubt.moved ||= news.includes(binding.key);
      return "device";
    }
    const witness = this.weigh(binding, doubt, news);
    doubt.cached = true;
    if (witness !== "nobody") this.open.delete(binding.name);
    return witness;
  }

  private weigh(binding: Binding, doubt: Doubt, news: readonly string[]): Witness {
    const changed = news.includes(binding.key);
    if (!doubt.echoes && changed) return "device";
    // Another reading's report repeats the cache too. An answer changes at most the link quality.
    const onlyLink = news.every((key) => key === "linkquality");
    if (!binding.gettable) {
      const tooSoon = binding.property.travels && (doubt.cached ? news.length > 0 : changed && !doubt.moved);
      return tooSoon ? "nobody" : "bridge";
    }
    const asked =
      doubt.askedAtMs !== undefined && this.clock.monotonic() - doubt.askedAtMs < ANSWER_WITHIN_MS;
    if (asked && news.length === 0) return "device";
    if (asked && onlyLink && doubt.questions >= MAX_QUESTIONS) return "bridge";
    // A valve that slept through the last question is awake now.
    if (!asked) doubt.questions = 0;
    if (!asked || onlyLink) this.ask(binding, doubt);
    return "nobody";
  }

  private ask(binding: Binding, doubt: Doubt): void {
    doubt.questions += 1;
    doubt.askedAtMs = this.clock.monotonic();
    this.read(binding);
  }
}
