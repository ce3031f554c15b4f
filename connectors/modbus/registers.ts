import { isDeepStrictEqual } from "node:util";
import type { SendOutcome } from "../../src/model/connector.js";
import { messageOf } from "../../src/model/errors.js";
import { own } from "../../src/model/json.js";
import type { Value } from "../../src/model/kinds.js";
import { scaled } from "../../src/model/units.js";
import { notSent, SENT } from "../driver.js";
import type { Readings } from "../reading.js";
import type { Reporter } from "../reporter.js";
import { ModbusFault, type ModbusLink, noWords, type Unit } from "./link.js";
import type { ModbusDevice, Register } from "./settings.js";
import { findModels, type Span } from "./sunspec.js";
import { fromWords, sizeOf, toWords } from "./words.js";

const DEFAULT_PAUSE_MS = 50;
/** The most that Modbus can carry in one answer. */
const MOST_WORDS = 125;
const LARGEST_SCALE_FACTOR = 10;
/** The Modbus exception of a device that has the register, but cannot serve it now. */
const DEVICE_FAILURE = 4;

/** Registers that are read in one call. */
interface Block extends Span {
  input: boolean;
  /** The start of the SunSpec model that it lies in. */
  model?: number;
}

/** Joins neighbours. Only a model is sure to have no holes, for which a device would refuse the whole call. */
function joined(blocks: readonly Block[]): Block[] {
  const all: Block[] = [];
  for (const block of [...blocks].sort((a, b) => Number(a.input) - Number(b.input) || a.start - b.start)) {
    const last = all.at(-1);
    const touches =
      last && (block.start <= last.end || (block.model !== undefined && block.model === last.model));
    if (touches && last.input === block.input && block.end - last.start <= MOST_WORDS)
      last.end = Math.max(last.end, block.end);
    else all.push({ ...block });
  }
  return all;
}

function keyOf(input: boolean, address: number): number {
  return input ? -1 - address : address;
}

/** One device's points, as numbers in our units. */
export class Registers {
  private readonly unit: Unit;
  private chain: { generation: number; models: Map<number, Span> } | undefined;
  /** The registers as last read, by `keyOf`. */
  private words = new Map<number, number>();

  constructor(
    private readonly device: ModbusDevice,
    private readonly link: ModbusLink,
    private readonly reporter: Pick<Reporter, "warnOnce">,
  ) {
    const { unit_id = 1, pause = DEFAULT_PAUSE_MS, warm_up = 0 } = device;
    this.unit = { id: unit_id, pauseMs: pause, warmUpMs: warm_up };
  }

  /** Every point that can be read. One that the device lacks has no value. Throws if it has none of them. */
  async read(signal: AbortSignal): Promise<Readings> {
    const points = Object.entries(this.device.points ?? {}).filter(([, { write_only }]) => !write_only);
    if (points.some(([, { model }]) => model !== undefined)) await this.followChain(signal);
    const parts = points.flatMap(([, register]) => this.blocksOf(register));
    const words = new Map<number, number>();
    const faults: ModbusFault[] = [];
    // A part that sleeps must not make the whole device unavailable, or no forced mode could be ended.
    const asleep = (error: unknown): boolean => {
      if (!(error instanceof ModbusFault) || error.exception !== DEVICE_FAILURE) throw error;
      faults.push(error);
      return false;
    };
    for (const block of joined(parts)) {
      if (await this.readInto(words, block, signal).catch(asleep)) continue;
      // One wrong register must not take its neighbours with it.
      const inside = parts.filter(
        ({ input, start, end }) => input === block.input && start >= block.start && end <= block.end,
      );
      if (inside.length > 1)
        for (const part of inside) await this.readInto(words, part, signal).catch(asleep);
    }
    if (words.size === 0)
      throw faults[0] ?? new Error("it has none of the registers of its mapping. Check that, and unit_id");
    this.words = words;
    return Object.fromEntries(
      points.map(([name, register]) => [name, this.amountOf(name, register, faults[0])]),
    );
  }

  async write(name: string, value: Value, signal: AbortSignal): Promise<SendOutcome> {
    const register = own(this.device.points, name);
    try {
      if (register?.model !== undefined) await this.followChain(signal);
    } catch (error) {
      return notSent(`The register of ${name} was not found: ${messageOf(error)}.`);
    }
    const [block] = register ? this.blocksOf(register) : [];
    const factor = register && this.factorOf(register);
    if (!register || !block || !factor) return notSent(`The device has no ${name} to write.`);
    const what = `${value} to ${name} (register ${block.start})`;
    const words = toWords(Number(value) / factor, register.type, this.isLowFirst(register));
    if (!words) return notSent(`There is no way to write ${what}: it does not fit.`);
    try {
      const pauseMs = Math.max(this.unit.pauseMs, register.settle ?? 0);
      await this.link.write({ ...this.unit, pauseMs }, block.start, words, signal);
      return SENT;
    } catch (error) {
      if (!(error instanceof ModbusFault)) throw error;
      return { status: error.status, detail: `Writing ${what} failed: ${error.message}.` };
    }
  }

  private async followChain(signal: AbortSignal): Promise<void> {
    // An inverter that is still starting may not list all its models yet.
    const isWhole = Object.values(this.device.points ?? {}).every((point) => this.blocksOf(point).length > 0);
    if (isWhole && this.chain?.generation === this.link.generation) {
      // A change of settings moves the models, and a write to an old address would land in another one.
      const [id, last] = [...this.chain.models].findLast(([one]) => this.uses(one)) ?? [];
      const header = last && (await this.link.read(this.unit, false, last.start, 1, signal).catch(noWords));
      if (header?.[0] === id && this.chain.generation === this.link.generation) return;
    }
    const models = await findModels((address) => this.link.read(this.unit, false, address, 2, signal));
    if (!isDeepStrictEqual(models, this.chain?.models)) this.words = new Map();
    this.chain = { generation: this.link.generation, models };
  }

  private uses(id: number): boolean {
    return Object.values(this.device.points ?? {}).some(({ model }) => [model].flat().includes(id));
  }

  /** Gives whether the device has those registers. */
  private async readInto(
    words: Map<number, number>,
    { input, start, end }: Block,
    signal: AbortSignal,
  ): Promise<boolean> {
    const found = await this.link.read(this.unit, input, start, end - start, signal).catch(noWords);
    for (const [index, word] of found.entries()) words.set(keyOf(input, start + index), word);
    return found.length > 0;
  }

  /** A point's own registers, and then its scale factor's. None if the device lacks its model. */
  private blocksOf({ address, model, type, input = false, scale_factor }: Register): Block[] {
    const span =
      model === undefined
        ? { start: 0, end: 0x1_0000 }
        : [model]
            .flat()
            .map((id) => this.chain?.models.get(id))
            .find(Boolean);
    if (!span) return [];
    const at = (offset: number, size: number): Block => {
      const start = (offset < 0 ? span.end : span.start) + offset;
      return { input, start, end: start + size, model: model === undefined ? undefined : span.start };
    };
    const blocks = [at(address, sizeOf(type)), ...(scale_factor === undefined ? [] : [at(scale_factor, 1)])];
    return blocks.every(({ start, end }) => start >= span.start && end <= span.end) ? blocks : [];
  }

  private wordsIn(block: Block | undefined): number[] | undefined {
    if (!block) return undefined;
    const { input, start, end } = block;
    const words = Array.from({ length: end - start }, (_, index) =>
      this.words.get(keyOf(input, start + index)),
    );
    return words.every((word) => word !== undefined) ? words : undefined;
  }

  private factorOf(register: Register): number | undefined {
    const { scale = 1, scale_factor } = register;
    if (scale_factor === undefined) return scale;
    const words = this.wordsIn(this.blocksOf(register)[1]);
    const power = (words && fromWords(words, { type: "int16" }, false)) ?? Number.NaN;
    return Math.abs(power) <= LARGEST_SCALE_FACTOR ? scale * 10 ** power : undefined;
  }

  private amountOf(name: string, register: Register, fault: ModbusFault | undefined): number | null {
    const words = this.wordsIn(this.blocksOf(register)[0]);
    if (!words) {
      const within = register.model === undefined ? "" : ` in SunSpec model ${register.model}`;
      this.reporter.warnOnce(
        fault
          ? `gave no ${name}: ${fault.message}`
          : `has no register ${register.address}${within}, which its mapping names as ${name}`,
      );
      return null;
    }
    const [amount, factor] = [fromWords(words, register, this.isLowFirst(register)), this.factorOf(register)];
    if (amount === null) return register.null_means ?? null;
    // At rest, some inverters give a zero with no scale factor.
    return amount === 0 ? 0 : factor === undefined ? null : scaled(amount, factor);
  }

  private isLowFirst({ model }: Register): boolean {
    return model === undefined && this.device.word_order === "low_first";
  }
}
