import { createServer } from "node:net";
import { conduct, listen } from "./network.js";

/** A Modbus TCP server, written from the protocol's specification. It has only the registers that it is given. */
export async function fakeModbus(initial: Record<number, number>, afterWrite = () => {}) {
  const peer = {
    ...conduct(),
    registers: { ...initial },
    /** Gives an exception code for a write, or `hang`. */
    treat: (_address: number): number | "hang" | undefined => undefined,
    /** Addresses whose reads get exception 4. */
    asleep: [] as number[],
    connections: 0,
    calls: 0,
  };
  const answer = (request: Buffer): Buffer | undefined => {
    const [code, address] = [request.readUInt8(0), request.readUInt16BE(1)];
    const count = code === 6 ? 1 : request.readUInt16BE(3);
    const addresses = Array.from({ length: count }, (_, index) => address + index);
    const exception = (number: number) => Buffer.from([code | 0x80, number]);
    if (!addresses.every((one) => one in peer.registers)) return exception(2);
    if (code === 3 || code === 4) {
      if (addresses.some((one) => peer.asleep.includes(one))) return exception(4);
      const words = addresses.map((one) => peer.registers[one] as number);
      return Buffer.from([code, 2 * count, ...words.flatMap((word) => [word >> 8, word & 0xff])]);
    }
    const words = addresses.map((_, index) => request.readUInt16BE(code === 6 ? 3 : 6 + 2 * index));
    peer.commands.push([address, ...words]);
    const treatment = { obey: peer.treat(address), refuse: 3, hang: "hang" as const }[peer.behaviour];
    if (treatment) return treatment === "hang" ? undefined : exception(treatment);
    for (const [index, word] of words.entries()) peer.registers[address + index] = word;
    afterWrite();
    return request.subarray(0, 5);
  };
  const server = createServer({ noDelay: true }, (socket) => {
    peer.connections += 1;
    socket.on("error", () => {});
    socket.on("data", (frame) => {
      peer.calls += 1;
      if (peer.rubbish !== undefined) return void socket.write(peer.rubbish);
      const reply = answer(frame.subarray(7));
      if (!reply) return;
      const header = Buffer.from(frame.subarray(0, 7));
      header.writeUInt16BE(reply.length + 1, 4);
      socket.write(Buffer.concat([header, reply]));
    });
  });
  const { port, drop, restore } = await listen(server);
  return Object.assign(peer, { drop, restore, place: { connector: "modbus", host: "127.0.0.1", port } });
}

/** The registers of a made-up inverter. */
export const [LEVEL, FLOW, COMMAND, POWER, GRID, TIMER] = [0, 1, 2, 3, 4, 5];

export const INVERTER = {
  points: {
    level: { address: LEVEL, scale: 0.1, no_value: 0xffff },
    flow: { address: FLOW, type: "int16" },
    command: { address: COMMAND },
    power: { address: POWER },
    grid: { address: GRID },
    timer: { address: TIMER },
  },
  properties: { soc: "level", flow_w: "flow" },
  keep: ["power", "grid"],
  watchdog: { arm: [{ timer: 60 }], every: "20s", feed: ["command"] },
  modes: {
    auto: { write: [{ command: 0 }] },
    charge: { write: [{ grid: 1 }, { power: "$power_w" }, { command: 1 }], read: { command: 1 } },
    discharge: { write: [{ power: "$power_w" }, { command: 2 }], read: { command: 2 } },
    hold: { write: [{ command: 3 }], read: { command: 3 } },
  },
};

/** In auto it supplies 400 W. `gain` is how much of a forced power it really gives. */
export async function fakeModbusBattery(device: object = {}) {
  const physics = { gain: 1 };
  const peer = await fakeModbus([555, -400 & 0xffff, 0, 777, 0, 0], () => {
    const forcedW = physics.gain * (peer.registers[POWER] as number);
    peer.registers[FLOW] = ([-400, forcedW, -forcedW, 0][peer.registers[COMMAND] as number] ?? 0) & 0xffff;
  });
  const subject = { ...peer.place, kind: "battery", poll: "2s", pause: "0s", ...INVERTER, ...device };
  return Object.assign(peer, { physics, config: { devices: { subject } } });
}
