import type { Report } from "../../src/model/connector.js";
import { MINUTE_MS } from "../../src/model/duration.js";
import { parseJson } from "../../src/model/json.js";
import { type Driver, type DriverContext, inSteps } from "../driver.js";
import { Codec, textOf, UNMAPPED } from "../mapping/codec.js";
import { wordOf } from "../mapping/field.js";
import { mqttLayout } from "../mapping/layouts.js";
import { parsePath } from "../mapping/path.js";
import { dig } from "../payload.js";
import { EchoFilter } from "./echo-filter.js";
import type { MqttDevice } from "./settings.js";

const HEARTBEAT_MS = 15 * MINUTE_MS;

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

  reporter.describe(codec.abilities());
  for (const topic of codec.sources()) {
    link.subscribe(topic, (text, { retained }) => {
      // An empty message only clears what the broker retained.
      const report = text === "" ? undefined : codec.decode(topic, text);
      if (!report) return;
      report.retained = retained;
      latest.set(topic, report);
      if (offline) return;
      if (echoes) echoes.pass(report);
      else reporter.report(report);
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
      if (returned) for (const report of latest.values()) reporter.report({ ...report, retained: true });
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
    async send({ params }) {
      const messages = codec.encode(params);
      if (!messages) return UNMAPPED;
      if (link.connected) echoes?.sent(params);
      return inSteps(
        messages.map(
          ({ target, payload }) =>
            () =>
              link.command(target, textOf(payload)),
        ),
      );
    },
  };
}
