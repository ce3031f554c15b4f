import type { Abilities } from "../../src/model/connector.js";
import type { Dice } from "./dice.js";
import type { Values } from "./terms.js";

export const POLL_MS = 30_000;

/** How a device differs from an ideal one. */
export interface Quirks {
  /** The setpoint that a valve takes when it is switched off. With null it shows none until it is on again. */
  offSetpoint?: number | null;
  /** It is polled, and takes that setpoint a poll later. */
  polled?: boolean;
  /** Any setpoint switches it on. */
  wakes?: boolean;
  /** It keeps whole degrees of this scale. */
  scale?: "°C" | "°F";
  /** Its connector knows of that scale. */
  declaresScale?: boolean;
  /** A bridge echoes each command, also one that the device never took. */
  bridged?: boolean;
}

export function drawQuirks(dice: Dice, kind: string): Quirks {
  if (kind === "plug") return { bridged: dice.chance(0.5) };
  if (kind !== "thermostat") return {};
  return {
    offSetpoint: dice.pick([undefined, 5, 7, null]),
    polled: dice.chance(0.4),
    wakes: dice.chance(0.5),
    scale: dice.pick([undefined, "°C", "°F"] as const),
    declaresScale: dice.chance(0.5),
    bridged: dice.chance(0.25),
  };
}

/** A command that has left the daemon. */
export interface Command {
  params: Values;
  sentMs: number;
  /** How much older it looks to a daemon whose clock jumped while it was down. */
  agedMs: number;
  /** Its values that the daemon has been shown since. */
  shown: Set<string>;
}

/** What really changed a value. `rival` is another controller, and `lost_write` changed it only in a bridge's echo. */
export type Cause = "hand" | "rival" | "world" | "boot" | "command" | "side_effect" | "lost_write";

export interface Change {
  property: string;
  cause: Cause;
  atMs: number;
  command?: Command;
}

/** A device as it truly is, whatever the daemon has heard of it. */
export class TrueDevice {
  readonly changes: Change[] = [];
  powered = true;
  /** What its probe says in place of the temperature. */
  errorCode: number | undefined;
  /** How many more commands another controller takes back. */
  rivalRounds = 0;

  constructor(
    readonly state: Values,
    readonly quirks: Quirks,
    private readonly now: () => number,
  ) {}

  abilities(): Abilities | undefined {
    const { polled, scale, declaresScale } = this.quirks;
    if (!("setpoint" in this.state)) return undefined;
    const steps = scale === "°F" ? { fahrenheit_step: 1 } : { step: 1 };
    return {
      offers: { setpoint: scale && declaresScale ? steps : {}, mode: { values: ["off", "heat"] } },
      pollMs: polled ? POLL_MS : undefined,
    };
  }

  /** The values as it would keep them. */
  kept(values: Values): Values {
    const { setpoint } = values;
    if (typeof setpoint !== "number" || !this.quirks.scale) return values;
    if (this.quirks.scale === "°C") return { ...values, setpoint: Math.round(setpoint) };
    return { ...values, setpoint: Number(((Math.round(setpoint * 1.8 + 32) - 32) / 1.8).toFixed(2)) };
  }

  set(values: Values, cause: Cause, command?: Command) {
    for (const [property, value] of Object.entries(this.kept(values))) {
      if (this.state[property] !== value) this.changes.push({ property, cause, atMs: this.now(), command });
      this.state[property] = value;
    }
  }

  /** Carries out a command. What it returns is still to happen, a poll later. */
  take(command: Command): (() => void) | undefined {
    const { offSetpoint, polled, wakes } = this.quirks;
    const { params } = command;
    const wasOff = this.state.mode === "off";
    this.set(params, "command", command);
    if (wakes && wasOff && "setpoint" in params && !("mode" in params))
      this.set({ mode: "heat" }, "side_effect", command);
    if (params.mode !== "off" || typeof offSetpoint !== "number") return undefined;
    const dropSetpoint = () => {
      if (this.state.mode === "off") this.set({ setpoint: offSetpoint }, "side_effect", command);
    };
    return polled ? dropSetpoint : void dropSetpoint();
  }

  /** What it says of itself. */
  says(): Values {
    const said = { ...this.state };
    if (this.errorCode !== undefined) said.temperature = this.errorCode;
    if (this.quirks.offSetpoint === null && said.mode === "off") said.setpoint = null;
    return said;
  }
}
