import { waitAtMost } from "../model/clock.js";
import type { Device } from "../model/device.js";
import { HOUR_MS, SECOND_MS } from "../model/duration.js";
import { type State, setActionOf } from "../model/kinds.js";
import { CONTROLLER } from "../model/source.js";
import { type ClimateContext, readNumber } from "./context.js";
import { calibrationFor, INTERVAL_MS, inputFor, methodOf } from "./correction.js";
import type { Members } from "./members.js";
import { Memory } from "./memory.js";

/** After this many corrections in a row were stopped or lost, a shift stands in, and the next try is an hour on. */
const TRIES = 3;
/** How long a stop waits for a valve to give up its input. */
export const RELEASE_MS = 3 * SECOND_MS;

/** Times are steady. */
export interface CorrectorMemory {
  triedAtMs?: number;
  /** When the valve last took a value for its input from us. Left out once it has been told to give that up. */
  fedAtMs?: number;
  misses?: number;
  /** Its calibration from before ours, which it gets back when there is no sensor to go by. */
  found?: number;
  /** Its reading and calibration just before the last one was sent. Some show a new calibration only much later. */
  before?: { reading: number; calibration: number };
}

/** Corrects one valve through its own input or calibration. Each try is one request, and a later look makes the next. */
export class Corrector {
  private readonly memory: Memory<CorrectorMemory>;
  private asking?: Promise<void>;

  constructor(
    private readonly id: string,
    private readonly context: ClimateContext,
    private readonly members: Members,
  ) {
    this.memory = new Memory(context.keyValues("climate.corrections"), id, {});
  }

  /**
   * Sends what is due, and gives the error that is left to a shift, if that is known. With no `sensor`, the valve
   * goes back to its own reading. While `isResting`, the readings are not worth correcting.
   */
  follow(device: Device, sensor: number | undefined, isResting: boolean): number | undefined {
    const bounds = this.members.bounds(device);
    const best = sensor === undefined ? "shift" : methodOf(device, bounds);
    if (!best && this.members.connectingForMs() > 0) return undefined;
    const method = best ?? "shift";
    const { fedAtMs, found, before, misses = 0 } = this.memory.value;
    const { calibration, external_sensor } = device.state;
    if (method !== "input" && fedAtMs !== undefined) {
      if (external_sensor === true) this.ask(device, { external_sensor: false });
      else if (device.available && !this.asking) this.memory.update({ fedAtMs: undefined });
    }
    if (sensor === undefined) {
      if (found === calibration && !this.asking) this.memory.update({ found: undefined, before: undefined });
      else if (found !== undefined) this.ask(device, { calibration: found });
      return 0;
    }
    if (isResting) return undefined;

    const reading = readNumber(this.context.home, this.id, "temperature");
    const error = reading === undefined ? undefined : reading - sensor;
    if (method === "input") {
      this.ask(device, inputFor(device, bounds, sensor, this.context.steady.now() - (fedAtMs ?? -Infinity)));
      return misses < TRIES ? 0 : error;
    }
    if (method === "shift" || reading === undefined) return error;
    const now = { reading, calibration: Number(calibration) };
    if (before && before.reading !== reading) this.memory.update({ before: undefined });
    const shown = before?.reading === reading ? before : now;
    const { values, rest } = calibrationFor(device, bounds, reading - shown.calibration - sensor);
    if (this.ask(device, values)) this.memory.update({ before: shown, found: found ?? now.calibration });
    if (!values && misses > 0 && !this.asking) this.memory.update({ misses: 0 });
    return misses < TRIES ? rest : error;
  }

  /** A calibration stays about right, like a shift. A temperature does not, so the valve goes back to its own sensor. */
  stop(): Promise<void> {
    return this.giveBack({});
  }

  /** The valve is no longer in a room, so it also gets back the calibration that it had. */
  async leave(): Promise<void> {
    const { found } = this.memory.value;
    await this.giveBack(found === undefined ? {} : { calibration: found });
    this.memory.update({ found: undefined, before: undefined, fedAtMs: undefined, misses: 0 });
  }

  async idle(): Promise<void> {
    await this.asking;
  }

  private async giveBack(values: State): Promise<void> {
    const { home, clock } = this.context;
    const { properties, state } = home.device(this.id) ?? {};
    const isFed =
      properties?.external_sensor &&
      this.memory.value.fedAtMs !== undefined &&
      (state?.external_sensor === true || this.asking);
    const params = isFed ? { ...values, external_sensor: false } : values;
    if (Object.keys(params).length === 0) return;
    this.memory.update({ triedAtMs: undefined });
    await waitAtMost(clock, RELEASE_MS, this.submit(params));
  }

  /** Whether it asked. */
  private ask({ available }: Device, values: State | undefined): boolean {
    const { steady, view } = this.context;
    const { triedAtMs = -Infinity, fedAtMs, misses = 0 } = this.memory.value;
    const nowMs = steady.now();
    const isDue = nowMs - triedAtMs >= (misses < TRIES ? INTERVAL_MS : HOUR_MS);
    if (!values || !isDue || this.asking || !available || view.killSwitch().engaged) return false;
    const feeds = "external_temperature" in values;
    // A command that seems lost may have arrived, so from here on the input may have to be given up.
    this.memory.update({ triedAtMs: nowMs, ...(feeds && { fedAtMs: fedAtMs ?? 0 }) });
    this.asking = this.submit(values).then((isDone) => {
      this.asking = undefined;
      this.memory.update(isDone ? { misses: 0, ...(feeds && { fedAtMs: nowMs }) } : { misses: misses + 1 });
    });
    return true;
  }

  private async submit(params: State): Promise<boolean> {
    const { bind, log } = this.context;
    const request = {
      action: setActionOf("thermostat"),
      device: this.id,
      params,
      reason: "Sensor correction",
    };
    try {
      return (await bind(CONTROLLER).submit(request, { unattended: true })).outcome === "executed";
    } catch (error) {
      log.error({ err: error, device: this.id }, "A valve could not be corrected.");
      return false;
    }
  }
}
