import { setTimeout } from "node:timers/promises";
import { connectAsync } from "mqtt";
import { median } from "../support.mjs";
import { VALVES } from "./subjects.mjs";

const BURST_MS = 2000;
const QUIET_BATCH = 2000;
/** Long enough for the valves' results to be stored, which would else be timed as part of the next reaction. */
const ROOM_PAUSE_MS = 10;

/** One PUBLISH at QoS 0, encoded ahead of time so that the driver leaves the processor to the subject. */
function packet(topic, payload) {
  return Buffer.from([
    0x30,
    2 + topic.length + payload.length,
    0,
    topic.length,
    ...Buffer.from(topic + payload),
  ]);
}

/** The sensors, plugs and valves. A device reports each command back, as the door needs to call it executed. */
export class Driver {
  #waiting = new Map();
  #levels = new Map();

  static async connect(url, plugs) {
    const client = await connectAsync(url);
    client.stream.setNoDelay(true);
    await client.subscribeAsync("command/+");
    for (let n = 0; n < plugs; n++) await client.publishAsync(`plug/${n}`, '{"on":false}', { retain: true });
    for (const id of VALVES)
      await client.publishAsync(id, '{"setpoint":19,"temperature":19}', { retain: true });
    return new Driver(client);
  }

  constructor(client) {
    this.client = client;
    client.on("message", (topic, payload) => {
      const id = topic.split("/")[1];
      this.#waiting.get(id)?.(performance.now());
      client.publish(VALVES.includes(id) ? id : `plug/${id}`, payload);
    });
  }

  /** Resolves to the milliseconds from a report to the last of the commands that it leads to. */
  async fire(n, commanded = [n]) {
    const level = -(this.#levels.get(n) ?? -2000);
    this.#levels.set(n, level);
    const sentMs = performance.now();
    this.client.publish(`sensor/${n}`, JSON.stringify({ level }));
    const heard = commanded.map((id) => new Promise((resolve) => this.#waiting.set(String(id), resolve)));
    return Math.max(...(await Promise.all(heard))) - sentMs;
  }

  async untilFirstCommand() {
    while ((await Promise.race([this.fire(0), setTimeout(10)])) === undefined);
  }

  async reactionMs(count) {
    const times = [];
    while (times.length < count) {
      times.push(await this.fire(0));
      await setTimeout(3);
    }
    return median(times);
  }

  /** A plain rule and a rule that sets a room take turns, so that both meet the same machine. */
  async roomBesideRule(count) {
    // A sensor's first report is no crossing.
    this.client.publish("sensor/room", '{"level":0}');
    const [rule, room] = [[], []];
    while (room.length < count) {
      rule.push(await this.fire(0));
      await setTimeout(ROOM_PAUSE_MS);
      room.push(await this.fire("room", VALVES));
      await setTimeout(ROOM_PAUSE_MS);
    }
    return { ruleMs: median(rule), roomMs: median(room) };
  }

  /** Each has a new value. A report that fires closes each batch, and shows that all before it were read. */
  quietReportsASecond() {
    const reports = Array.from({ length: QUIET_BATCH }, (_, n) =>
      packet("sensor/1", `{"level":${n % 1000}}`),
    );
    const batch = Buffer.concat(reports);
    return this.#rate([0], async () => {
      this.client.stream.write(batch);
      await this.fire(0);
      return QUIET_BATCH;
    });
  }

  async actionsASecond(devices) {
    const numbers = Array.from({ length: devices }, (_, n) => n);
    // A sensor's first report is no crossing.
    for (const n of numbers) this.client.publish(`sensor/${n}`, '{"level":0}');
    return this.#rate(numbers, (n) => this.fire(n).then(() => 1));
  }

  async #rate(lanes, work) {
    const startedMs = performance.now();
    let done = 0;
    await Promise.all(
      lanes.map(async (lane) => {
        while (performance.now() - startedMs < BURST_MS) {
          const count = await work(lane);
          done += count;
        }
      }),
    );
    return (1000 * done) / (performance.now() - startedMs);
  }
}
