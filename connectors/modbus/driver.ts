import type { Report } from "../../src/model/connector.js";
import { SECOND_MS } from "../../src/model/duration.js";
import { type Driver, type DriverContext, inSteps } from "../driver.js";
import { Poller } from "../http/poller.js";
import { UNMAPPED } from "../mapping/codec.js";
import { reportOf } from "../reading.js";
import { steeringFor } from "../steering/steering.js";
import { ModbusLink } from "./link.js";
import { modbusAbilities, readingsOf } from "./properties.js";
import { Registers } from "./registers.js";
import type { ModbusDevice } from "./settings.js";

/** For all the calls of one poll, which may walk a SunSpec chain or wait for another device's turn. */
const POLL_TIMEOUT_MS = 60 * SECOND_MS;

/** A battery or a meter on Modbus TCP, as its mapping describes it. */
export function createDriver(device: ModbusDevice, context: DriverContext): Driver {
  const { host, port = 502, unit_id = 1 } = device;
  const link = context.shared(
    `modbus ${host.toLowerCase()} ${port}`,
    () => new ModbusLink({ host, port }, context.clock, context.stopped),
  );
  const registers = new Registers(device, link, context.reporter);
  const steering = steeringFor(device, context, {
    address: [host, port, unit_id],
    abilities: modbusAbilities(device),
    write: (values, signal) =>
      inSteps(
        Object.entries(values).map(
          ([point, value]) =>
            () =>
              registers.write(point, value, signal),
        ),
      ),
    read: (signal) => registers.read(signal),
  });
  const read = async (signal: AbortSignal): Promise<Report[]> => {
    const points = await registers.read(signal);
    // An answer from before a command must not be taken for the state after it.
    signal.throwIfAborted();
    const readings = readingsOf(device, points);
    return [reportOf(readings), ...(steering ? [steering.observe(points, readings.flow_w)] : [])];
  };
  const poller = new Poller(
    { intervalMs: device.poll, quickestMs: SECOND_MS, timeoutMs: POLL_TIMEOUT_MS, read },
    context,
  );

  return {
    send: async (command, done) =>
      steering ? poller.around(done, () => steering.send(command, done, async () => UNMAPPED)) : UNMAPPED,
    sustain: (timer) => steering?.sustain(timer),
  };
}
