import type { Cancel, Clock } from "../../src/model/clock.js";
import type { Report } from "../../src/model/connector.js";
import type { State, Value } from "../../src/model/kinds.js";
import type { Binding, Message } from "./binding.js";
import { bindingsIn, type Write } from "./command.js";
import type { EchoTracker } from "./echo-tracker.js";
import type { Layout } from "./exposes.js";
import { motionIn } from "./motion.js";
import { originOfSetpoint } from "./origin.js";

/** A converter may set a mode in steps, up to 3 s apart, and the device reports the modes in between. */
const MODE_SETTLES_MS = 5000;

/** Turns one device's messages into reports: which values count, on whose word, and who changed them. */
export class Reader {
  /** What it last reported, without the echoes. */
  private known: State = {};
  /** The mode in its last message, which may be an echo. */
  private mode: Value | undefined;
  private askedMode: Value | undefined;
  private setpointBefore: Value | undefined;
  private cancelSettling: Cancel | undefined;
  /** Another mode than the one asked for, which is withheld while that settles. */
  private passingMode: { binding: Binding; value: Value } | undefined;

  constructor(
    private readonly echoes: EchoTracker,
    private readonly clock: Clock,
    private readonly report: (report: Report) => void,
  ) {}

  /** The state that the next command will find. */
  get state(): State {
    return { ...this.known, ...(this.mode !== undefined && { mode: this.mode }) };
  }

  /** Takes note of a command that has left. */
  expect(writes: readonly Write[], echoes: boolean): void {
    for (const { binding, value } of writes) {
      if (binding.name === "setpoint") this.setpointBefore = this.known.setpoint;
      if (binding.name === "mode") this.awaitMode(value);
      this.echoes.raise(binding, value, echoes);
    }
  }

  stop(): void {
    this.cancelSettling?.();
    this.cancelSettling = undefined;
    this.passingMode = undefined;
  }

  /** `changed` holds the keys in which the message differs from the one before. */
  read(layout: Layout, message: Message, changed: readonly string[], retained: boolean): void {
    const mode = this.readMode(layout, message);
    const counting = bindingsIn(layout, this.mode);
    const idle = this.mode === undefined && mode !== null ? [] : layout.bindings.map(({ name }) => name);
    const unknown = new Set(idle.filter((name) => !counting.some((binding) => binding.name === name)));
    const heard = { device: {} as State, bridge: {} as State, nobody: {} as State };
    let origin: Report["origin"];
    for (const binding of counting) {
      const value = binding.name === "mode" && binding.limits ? mode : binding.read(message);
      if (value === null) unknown.add(binding.name);
      if (value === null || value === undefined) continue;
      const motion = binding.property.travels ? motionIn(message, changed, layout.output) : undefined;
      const status = this.echoes.statusOf(binding, value);
      const witness = this.echoes.witness(binding, value, { keys: changed, motion });
      // Our command is no person's, even if a sleeping valve takes it hours late. Nor is what else
      // changes with it, as a light that comes on when it is dimmed.
      const isOurs = status === "awaited" || (status === "echoed" && witness !== "nobody");
      if (isOurs && !binding.property.internal) origin = "device";
      heard[witness][binding.name] = value;
    }
    if (heard.device.mode === this.askedMode && heard.device.mode !== this.known.mode) this.stop();
    origin ??= this.originOf(heard.device, message, layout);
    const kept = Object.entries(this.known).filter(([name]) => !unknown.has(name));
    this.known = { ...Object.fromEntries(kept), ...heard.device, ...heard.bridge };
    this.report({ state: heard.device, unknown: [...unknown], retained, origin });
    if (Object.keys(heard.bridge).length > 0)
      this.report({ state: heard.bridge, retained, origin, bridgeOnly: true });
  }

  private originOf(state: State, message: Message, layout: Layout): Report["origin"] {
    const moved = (name: string): boolean => name in state && state[name] !== this.known[name];
    // A timetable moves setpoints. Whoever changes the mode is behind the setpoint that comes with it.
    if (!["setpoint", "setpoint_low", "setpoint_high"].some(moved)) return undefined;
    if (moved("mode") && "mode" in this.known) return undefined;
    return originOfSetpoint(message, layout, moved("setpoint") && state.setpoint === this.setpointBefore);
  }

  private readMode({ bindings }: Layout, message: Message): Value | null | undefined {
    const binding = bindings.find(({ name, limits }) => name === "mode" && limits);
    const value = binding?.read(message, [this.askedMode, this.known.mode]);
    if (!binding || value === undefined) return undefined;
    // Until the echo, or a first step, changes something, the mode from before is no step on the way.
    const isPassing =
      this.cancelSettling && value !== null && value !== this.askedMode && value !== this.mode;
    this.passingMode = isPassing ? { binding, value } : undefined;
    if (isPassing) return undefined;
    this.mode = value ?? undefined;
    return value;
  }

  private awaitMode(mode: Value): void {
    this.stop();
    this.askedMode = mode;
    this.cancelSettling = this.clock.after(MODE_SETTLES_MS, () => {
      const { passingMode } = this;
      this.stop();
      if (!passingMode) return;
      // It went no further, so this is what the device made of our command.
      const { binding, value } = passingMode;
      this.echoes.witness(binding, value, { keys: binding.keys });
      this.mode = value;
      this.known.mode = value;
      this.report({ state: { mode: value }, origin: "device" });
    });
  }
}
