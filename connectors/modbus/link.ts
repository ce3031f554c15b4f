import { once } from "node:events";
import { connect, type Socket } from "node:net";
import modbusSerial from "modbus-serial";
import { type Clock, waitAtMost } from "../../src/model/clock.js";
import { SECOND_MS } from "../../src/model/duration.js";

const ModbusClient = modbusSerial.default;
type Client = InstanceType<typeof ModbusClient>;

const BUSY = 6;
const ANSWER_MS = 5 * SECOND_MS;

/** The exception codes by which a device says that it did nothing. After any other, it may have acted. */
const REFUSALS: Readonly<Record<number, string>> = {
  1: "it does not allow that",
  2: "it has no such register",
  3: "it does not take that value",
  [BUSY]: "it is busy",
};

/** A call that failed. Its message is the end of a sentence. */
export class ModbusFault extends Error {
  constructor(
    message: string,
    readonly status: "refused" | "not_sent" | "unknown",
    readonly exception?: number,
  ) {
    super(message);
  }
}

/** Turns a read of registers that the device lacks into an empty answer. Any passing trouble is thrown on. */
export function noWords(error: unknown): number[] {
  if (error instanceof ModbusFault && error.status === "refused" && error.exception !== BUSY) return [];
  throw error;
}

const CLOSED = new ModbusFault("it closed the connection", "unknown");

/** Who is called, and how much time it needs. */
export interface Unit {
  id: number;
  /** After each call. */
  pauseMs: number;
  warmUpMs: number;
}

/** The one connection to a host, since many inverters take no second. Calls take turns, and none is repeated. */
export class ModbusLink {
  /** Counts connections. After a new one, the device may have restarted with another layout. */
  generation = 0;
  private open: { socket: Socket; client: Client } | undefined;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly place: { host: string; port: number },
    private readonly clock: Clock,
    private readonly stopped: AbortSignal,
  ) {}

  async read(
    unit: Unit,
    input: boolean,
    address: number,
    count: number,
    signal: AbortSignal,
  ): Promise<number[]> {
    const { data } = await this.call(unit, signal, (client) =>
      input ? client.readInputRegisters(address, count) : client.readHoldingRegisters(address, count),
    );
    if (data.length !== count) throw new ModbusFault("its answers make no sense", "unknown");
    return data;
  }

  async write(unit: Unit, address: number, words: number[], signal: AbortSignal): Promise<void> {
    const [word = 0] = words;
    await this.call<unknown>(unit, signal, (client) =>
      words.length === 1 ? client.writeRegister(address, word) : client.writeRegisters(address, words),
    );
  }

  /** `signal` only keeps a call from starting. One that has left is waited for, so the connection stays in step. */
  private call<Answer>(
    unit: Unit,
    signal: AbortSignal,
    ask: (client: Client) => Promise<Answer>,
  ): Promise<Answer> {
    let hasLeft = false;
    const answer = this.turn.then(async () => {
      const open = signal.aborted ? undefined : (this.open ?? (await this.connect(unit)));
      if (!open || signal.aborted) throw new ModbusFault("it did not answer in time", "not_sent");
      hasLeft = true;
      open.client.setID(unit.id);
      return this.inTime(open.socket, ask(open.client)).catch((error) => {
        const fault = faultOf(error);
        // Bytes that make no sense leave no way to tell where the next answer starts.
        if (fault.exception === undefined) this.drop(open.socket);
        throw fault;
      });
    });
    const rest = (): Promise<void> | undefined => (hasLeft ? this.wait(unit.pauseMs) : undefined);
    this.turn = answer.then(rest, rest);
    return answer;
  }

  private async connect({ warmUpMs }: Unit): Promise<NonNullable<ModbusLink["open"]>> {
    const socket = connect({ ...this.place, noDelay: true });
    const end = (): void => void socket.destroy();
    if (this.stopped.aborted) end();
    this.stopped.addEventListener("abort", end);
    // A close follows every error, and `inTime` tells whoever waits.
    socket.on("error", () => {});
    socket.on("close", () => {
      this.stopped.removeEventListener("abort", end);
      this.drop(socket);
    });
    try {
      await this.inTime(socket, once(socket, "connect"));
      await this.wait(warmUpMs);
      if (socket.destroyed) throw CLOSED;
      const client = new ModbusClient();
      await client.linkTCP(socket, { port: this.place.port });
      this.generation += 1;
      this.open = { socket, client };
      return this.open;
    } catch (error) {
      socket.destroy();
      throw new ModbusFault(faultOf(error).message, "not_sent");
    }
  }

  private drop(socket: Socket): void {
    if (this.open?.socket === socket) this.open = undefined;
    socket.destroy();
  }

  /** The library never answers a call whose connection has gone. */
  private inTime<Answer>(socket: Socket, work: Promise<Answer>): Promise<Answer> {
    return new Promise((resolve, reject) => {
      const fail = (error: unknown): void => {
        tidy();
        reject(error instanceof Error ? error : CLOSED);
      };
      const cancel = this.clock.after(ANSWER_MS, () =>
        fail(new ModbusFault("it did not answer in time", "unknown")),
      );
      const tidy = (): void => {
        cancel();
        socket.off("error", fail).off("close", fail);
      };
      socket.on("error", fail).on("close", fail);
      work.then(resolve, reject).finally(tidy);
    });
  }

  private async wait(waitMs: number): Promise<void> {
    if (waitMs > 0 && !this.stopped.aborted)
      await waitAtMost(this.clock, waitMs, new Promise(() => {}), this.stopped);
  }
}

function faultOf(error: unknown): ModbusFault {
  if (error instanceof ModbusFault) return error;
  const { modbusCode, code } = error as { modbusCode?: number; code?: string };
  if (modbusCode === undefined)
    return new ModbusFault(
      code ? `the connection failed with ${code}` : "its answers make no sense",
      "unknown",
    );
  const refusal = REFUSALS[modbusCode];
  const message = `${refusal ?? "it reports a fault"} (Modbus exception ${modbusCode})`;
  return new ModbusFault(message, refusal ? "refused" : "unknown", modbusCode);
}
