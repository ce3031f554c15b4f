import type { Report, SendOutcome } from "../../src/model/connector.js";
import { MINUTE_MS } from "../../src/model/duration.js";
import { parseJson } from "../../src/model/json.js";
import type { State } from "../../src/model/kinds.js";
import { type Driver, type DriverContext, inSteps } from "../driver.js";
import { Codec, type Message, textOf, UNMAPPED } from "../mapping/codec.js";
import { wordOf } from "../mapping/field.js";
import { mqttLayout } from "../mapping/layouts.js";
import { parsePath } from "../mapping/path.js";
import { dig } from "../payload.js";
import { marked } from "../reading.js";
import { steeringFor } from "../steering/steering.js";
import { EchoFilter } from "./echo-filter.js";
import type { MqttDevice } from "./settings.js";

const HEARTBEAT_MS = 15 * MINUTE_MS;
/** Stands for a topic, where a battery's mode follows from several. No topic can have this name. */
const MODE = "#";
const TOO_LATE: SendOutcome = { status: "not_sent", detail: "There was no time left." };

/** Undefined for a payload that says neither. */
function isOnline(text: string, words: NonNullable<MqttDevice["availability"]>): boolean | undefined {
  const word = wordOf(words.path ? dig(parseJson(text) ?? text, ...parsePath(words.path)) : text);
  if (word === wordOf(words.online)) return true;
  return word === wordOf(words.offline) ? false : undefined;
}

/** Any device on a broker: flat JSON under our own names, or whatever its mapping says. */
export async function createDriver(device: MqttDevice, context: DriverContext): Promise<Driver> {
  const { reporter, clock, stopped } = context;
  const link = await context.broker(device.broker);
  const codec = new Codec(device, mqttLayout(device), reporter);
  const echoes =
    device.optimistic || (device.optimistic === undefined && device.kind === "cover")
      ? new EchoFilter(device.optimistic ?? false, clock, (report) => reporter.report(report))
      : undefined;
  /** By topic. A device that comes back need not report again, and is then known by these. */
  const latest = new Map<string, Report>();
  let offline = false;

  const lose = (why?: string): void => {
    echoes?.forgetWaiting();
    reporter.lost(why);
  };

  const pass = (key: string, report: Report): void => {
    latest.set(key, report);
    if (offline) return;
    if (echoes) echoes.pass(report);
    else reporter.report(report);
  };
  const publish = async (messages: Message[] | undefined): Promise<SendOutcome> =>
    messages
      ? inSteps(
          messages.map(
            ({ target, payload }) =>
              () =>
                link.command(target, textOf(payload)),
          ),
        )
      : UNMAPPED;
  const steering = steeringFor(device, context, {
    address: [device.broker, codec.targets()],
    abilities: codec.abilities(),
    write: async (values, signal) => (signal.aborted ? TOO_LATE : publish(codec.encodePoints(values))),
  });
  /** With no point to read, a battery's mode is told whenever the battery speaks. */
  const isModeMute = codec.points.every(({ source }) => !source);

  for (const topic of codec.sources()) {
    link.subscribe(topic, (text, { retained }) => {
      // An empty message only clears what the broker retained.
      if (text === "") return;
      const report = codec.decode(topic, text);
      const points = codec.decodePoints(topic, text);
      const steered = steering?.observe(points, report?.state.flow_w);
      if (report) pass(topic, marked(report, { retained }));
      if (steered && (Object.keys(points).length > 0 || (report && isModeMute)))
        pass(MODE, marked(steered, { retained }));
    });
  }
  const { availability } = device;
  if (availability) {
    const isInState = [...codec.sources()].includes(availability.topic);
    let greetedAtMs = -Infinity;
    link.subscribe(availability.topic, (text, { retained }) => {
      const online = isOnline(text, availability);
      if (online === undefined) return reporter.unreadable();
      const returned = online && offline;
      if (online && !retained) {
        // A quick restart leaves no last will, only a new "online". Some devices repeat that as a heartbeat.
        if (!offline && clock.monotonic() - greetedAtMs > HEARTBEAT_MS && !isInState) reporter.restarted();
        greetedAtMs = clock.monotonic();
      }
      offline = !online;
      if (offline) lose("it says that it is offline");
      if (returned) for (const report of latest.values()) reporter.report(marked(report, { retained: true }));
    });
  }
  link.watch({
    down() {
      latest.clear();
      offline = false;
      lose();
    },
  });
  stopped.addEventListener("abort", () => echoes?.forgetWaiting());

  return {
    async send(command, done) {
      const plain = (params: State): Promise<SendOutcome> => {
        const messages = codec.encode(params);
        if (messages && link.connected) echoes?.sent(params);
        return publish(messages);
      };
      if (!steering) return plain(command.params);
      const outcome = await steering.send(command, done, plain);
      // What only we know, such as a resting power, is told now. It confirms only a value that has changed.
      if (outcome.status === "sent") pass(MODE, { ...steering.observe({}), retained: !isModeMute });
      return outcome;
    },
    sustain: (timer) => steering?.sustain(timer),
  };
}
