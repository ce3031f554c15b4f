import type { Clock } from "../../src/model/clock.js";
import { sameValue, type Value } from "../../src/model/kinds.js";
import type { Binding } from "./binding.js";
import type { Motion } from "./motion.js";

/** One Zigbee read gives up after 10 s. */
const ANSWER_WITHIN_MS = 12_000;
const MAX_QUESTIONS = 3;

/** Who vouches for a value in a message. `nobody`: it may be only our own command, come back. */
export type Witness = "device" | "bridge" | "nobody";

/** How a message differs from the one before. */
export interface News {
  keys: readonly string[];
  motion?: Motion;
}

interface Doubt {
  value: Value;
  /** The bridge's cache holds the value, so every message will now repeat it. */
  cached: boolean;
  /** The bridge will put it there without the device's word. */
  echoes: boolean;
  /** The device has reported other values since, as a cover does on its way. */
  moved: boolean;
  /** Its motor has started since, and has not said that it stopped. */
  running: boolean;
  /** It was reported on the bridge's word, and the cache's repeats are worth no more. */
  vouched: boolean;
  questions: number;
  askedAtMs?: number;
}

/** One name stands for another key in another mode, and one key can carry both a number and whether there is one. */
function idOf({ keys, property }: Binding): string {
  return [property.type, ...keys].join();
}

function isSame({ property, limits }: Binding, doubt: Doubt, value: Value): boolean {
  return sameValue(doubt.value, value, { ...property, ...limits });
}

/**
 * Zigbee2MQTT echoes a command as state, and repeats its whole cache in each message, with nothing to mark
 * either. So a commanded value is withheld until the device has been read again and the answer still holds it.
 */
export class EchoTracker {
  private readonly open = new Map<string, Doubt>();

  constructor(
    private readonly clock: Clock,
    private readonly read: (binding: Binding) => void,
  ) {}

  raise(binding: Binding, value: Value, echoes: boolean): void {
    const doubt = {
      value,
      echoes,
      cached: false,
      moved: false,
      running: false,
      vouched: false,
      questions: 0,
    };
    this.open.set(idOf(binding), doubt);
    if (!echoes && binding.gettable.length > 0) this.ask(binding, doubt);
  }

  /** A read failed, or the bridge went away: the next message is no answer. */
  forgetQuestions(): void {
    for (const doubt of this.open.values()) doubt.askedAtMs = undefined;
  }

  /** Whether this is the value of our last command and still unconfirmed, and a message has carried it yet. */
  statusOf(binding: Binding, value: Value): "awaited" | "echoed" | undefined {
    const doubt = this.open.get(idOf(binding));
    if (!doubt || doubt.vouched || !isSame(binding, doubt, value)) return undefined;
    return doubt.cached ? "echoed" : "awaited";
  }

  witness(binding: Binding, value: Value, news: News): Witness {
    const id = idOf(binding);
    const doubt = this.open.get(id);
    if (!doubt) return "device";
    const changed = binding.keys.some((key) => news.keys.includes(key));
    if (news.motion) doubt.running = news.motion === "set_off";
    if (!isSame(binding, doubt, value)) {
      // Before the echo, this is the old value again. After it, only the device can have changed the cache.
      if (doubt.cached) this.open.delete(id);
      doubt.moved ||= changed;
      return "device";
    }
    // The bridge echoes exactly, so a value that is only nearly ours is the device's own rounding.
    const isDevices = changed && (!doubt.echoes || (doubt.cached && value !== doubt.value));
    const witness = isDevices ? "device" : this.weigh(binding, doubt, changed, news);
    doubt.cached = true;
    doubt.vouched ||= witness === "bridge";
    if (witness === "device") this.open.delete(id);
    return witness;
  }

  private weigh(binding: Binding, doubt: Doubt, changed: boolean, { keys, motion }: News): Witness {
    if (doubt.vouched) return "bridge";
    // Another reading's report repeats the cache too. An answer changes at most the link quality.
    const onlyLink = keys.every((key) => key === "linkquality");
    if (binding.gettable.length === 0) {
      if (!binding.property.travels || motion === "came_to_rest") return "bridge";
      const tooSoon = doubt.running || (doubt.cached ? !onlyLink : changed && !doubt.moved);
      return tooSoon ? "nobody" : "bridge";
    }
    const asked =
      doubt.askedAtMs !== undefined && this.clock.monotonic() - doubt.askedAtMs < ANSWER_WITHIN_MS;
    if (asked && keys.length === 0) return "device";
    if (asked && onlyLink && doubt.questions >= MAX_QUESTIONS) return "bridge";
    // A valve that slept through the last question is awake now, and a cover that has stopped has a new answer.
    const asksAfresh = !asked || motion === "came_to_rest";
    if (asksAfresh) doubt.questions = 0;
    if (asksAfresh || onlyLink) this.ask(binding, doubt);
    return "nobody";
  }

  private ask(binding: Binding, doubt: Doubt): void {
    doubt.questions += 1;
    doubt.askedAtMs = this.clock.monotonic();
    this.read(binding);
  }
}
