import { createHash, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { Aedes, type AedesOptions, type Client } from "aedes";
import { CallError, messageOf } from "../../src/model/errors.js";
import type { Log } from "../../src/model/log.js";
import { DOOR_PASSWORD } from "./login.js";
import type { EmbeddedBroker } from "./settings.js";

export interface RunningBroker {
  stop(): Promise<void>;
}

const MAX_CONNECTIONS = 1000;
const MAX_WARNINGS = 100;
const NOWHERE = "$SYS/refused";

function digest(secret: string | Buffer): Buffer {
  return createHash("sha256").update(secret).digest();
}

function matches(given: Buffer | undefined, expected: string): boolean {
  return given !== undefined && timingSafeEqual(digest(given), digest(expected));
}

/** Who may sign in, and who may publish what. */
function accessRules(
  settings: EmbeddedBroker,
  isCommandTopic: (topic: string) => boolean,
  warn: (sentence: string) => void,
): AedesOptions {
  const door = new WeakSet<Client>();
  return {
    authenticate(client, username, password, done) {
      if (matches(password as Buffer | undefined, DOOR_PASSWORD)) {
        door.add(client);
        return done(null, true);
      }
      // A client that took the id of the door's connection would throw the door off the broker.
      client.id = `guest:${client.id}`;
      const admitted =
        settings.password === undefined ||
        (username === settings.username && matches(password as Buffer | undefined, settings.password));
      if (!admitted) {
        warn(`The broker refused a wrong name or password from ${(client.conn as Socket).remoteAddress}.`);
      }
      done(null, admitted);
    },
    // Last wills pass through here too.
    authorizePublish(client, packet, done) {
      const isDoor = client !== null && door.has(client);
      if (packet.topic.startsWith("$") || (!isDoor && isCommandTopic(packet.topic))) {
        warn(
          `The broker dropped a message to ${JSON.stringify(packet.topic)}: only the door may publish there.`,
        );
        // An error would end the connection, and the client would come back to send the same again.
        Object.assign(packet, { topic: NOWHERE, payload: Buffer.alloc(0), retain: false });
      }
      done();
    },
  };
}

export async function startBroker(
  settings: EmbeddedBroker,
  isCommandTopic: (topic: string) => boolean,
  log: Log,
): Promise<RunningBroker> {
  const warned = new Set<string>();
  const warnOnce = (sentence: string): void => {
    if (warned.has(sentence) || warned.size >= MAX_WARNINGS) return;
    warned.add(sentence);
    log.warn(sentence);
  };
  const broker = await Aedes.createBroker(accessRules(settings, isCommandTopic, warnOnce));
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket.once("close", () => sockets.delete(socket)));
    broker.handle(socket);
  });
  server.maxConnections = MAX_CONNECTIONS;
  const stop = async (): Promise<void> => {
    server.close();
    await new Promise<void>((resolve) => broker.close(resolve));
    // The broker closes only those that have signed in.
    for (const socket of sockets) socket.destroy();
  };

  try {
    await once(server.listen(settings.port, settings.host), "listening");
  } catch (error) {
    await stop();
    throw new CallError(
      "unavailable",
      `The embedded broker cannot listen (${messageOf(error)}). Change mqtt.host or mqtt.port, or use the broker that is already there with mqtt.url.`,
    );
  }
  return { stop };
}
