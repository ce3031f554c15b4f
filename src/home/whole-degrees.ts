import type { Activity } from "../model/action.js";
import type { Clock } from "../model/clock.js";
import type { Report } from "../model/connector.js";
import type { Device } from "../model/device.js";
import { DAY_MS, MINUTE_MS } from "../model/duration.js";
import { mapValues, own } from "../model/json.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import type { Properties, Property, State } from "../model/kinds.js";

/** How long after a command a report can be the answer to it. */
const ANSWER_MS = 10 * MINUTE_MS;
/** One fewer than the tries after which a person hears of a lost command. */
const MISSES_TO_GUESS = 3;
/** A guess is tried again after this long, since a valve that was only deaf for a while looks the same. */
const GUESS_MS = 7 * DAY_MS;

/** What a device's setpoints have shown. `untilMs` marks a guess, on the wall clock. */
export type Resolution = { keeps: "fractions" } | { keeps: "whole"; untilMs?: number };

interface Ask {
  name: string;
  value: number;
  before: unknown;
  atMs: number;
}

function isSetpoint(property: Property | undefined): boolean {
  return property?.unit === "°C" && !!property.writable && !property.internal && !property.fahrenheit_step;
}

function setpointsIn({ properties }: Device, values: Record<string, unknown>): [string, number][] {
  // A plain loop, since every report of every device comes by here.
  const setpoints: [string, number][] = [];
  for (const name in values) {
    const value = values[name];
    if (typeof value === "number" && isSetpoint(own(properties, name))) setpoints.push([name, value]);
  }
  return setpoints;
}

function isRoundingOf(asked: number, shown: unknown): boolean {
  return !Number.isInteger(asked) && (shown === Math.floor(asked) || shown === Math.ceil(asked));
}

/** Learns which thermostats round their setpoints to whole degrees without saying so. */
export class WholeDegrees {
  /** By device: the latest setpoints that it was sent and has not shown. */
  private readonly asks = new Map<string, Ask[]>();
  private readonly misses = new Map<string, number>();

  constructor(
    private readonly known: KeyValueStore<Resolution>,
    private readonly clock: Clock,
    private readonly onChange: (device: string) => void,
  ) {}

  /** A device's properties, with the step that it has been found to have. */
  narrow(device: string, properties: Properties): Properties {
    if (this.known.get(device)?.keeps !== "whole") return properties;
    return mapValues(properties, (property) =>
      isSetpoint(property) ? { ...property, step: Math.max(1, property.step ?? 0) } : property,
    );
  }

  sent(device: Device, { params }: Activity): void {
    const atMs = this.clock.monotonic();
    const asks = setpointsIn(device, params).map(([name, value]) => {
      return { name, value, before: device.state[name], atMs };
    });
    if (asks.length > 0) this.asks.set(device.id, [...this.openAsks(device.id), ...asks]);
  }

  /** A valve that is at 21 and rounds 21.5 down may say nothing at all, so that can only be guessed. */
  concluded(device: Device, { params, outcome }: Activity): void {
    const { id } = device;
    if (outcome !== "unconfirmed" || this.known.get(id)) return;
    const asked = setpointsIn(device, params);
    if (!asked.some(([name, value]) => isRoundingOf(value, device.state[name]))) return;
    const misses = (this.misses.get(id) ?? 0) + 1;
    this.misses.set(id, misses);
    if (misses >= MISSES_TO_GUESS) this.learn(id, { keeps: "whole", untilMs: this.clock.now() + GUESS_MS });
  }

  reported(device: Device, values: State, { retained, bridgeOnly, origin }: Report): void {
    const { id } = device;
    const setpoints = setpointsIn(device, values);
    if (setpoints.length === 0 || retained || bridgeOnly) return;
    const known = this.known.get(id);
    if (known?.keeps === "whole" && this.clock.now() > (known.untilMs ?? Infinity)) this.learn(id, undefined);
    for (const [name, shown] of setpoints) {
      const asks = this.openAsks(id).filter((ask) => ask.name === name);
      const latest = asks.at(-1);
      // A value that it had, or was sent, may be a lost command or a late one.
      const isExplained = asks.some(({ value, before }) => shown === value || shown === before);
      if (!Number.isInteger(shown)) this.learn(id, { keeps: "fractions" });
      else if (latest && isRoundingOf(latest.value, shown) && !isExplained && origin !== "person")
        this.learn(id, { keeps: "whole" });
      if (shown === latest?.value) this.asks.delete(id);
    }
  }

  private openAsks(device: string): Ask[] {
    const sinceMs = this.clock.monotonic() - ANSWER_MS;
    return this.asks.get(device)?.filter(({ atMs }) => atMs > sinceMs) ?? [];
  }

  private learn(device: string, resolution: Resolution | undefined): void {
    const known = this.known.get(device);
    if (JSON.stringify(known) === JSON.stringify(resolution)) return;
    this.known.putLater(device, resolution);
    this.misses.delete(device);
    if ((known?.keeps === "whole") !== (resolution?.keeps === "whole")) this.onChange(device);
  }
}
