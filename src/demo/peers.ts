import { once } from "node:events";
import { createServer, type IncomingMessage, type Server } from "node:http";
import { json } from "node:stream/consumers";
import { connect, type MqttClient } from "mqtt";
import { type Cancel, type Clock, every } from "../model/clock.js";
import { SECOND_MS } from "../model/duration.js";
import { state } from "../model/kinds.js";
import { forecastFor } from "./forecast.js";
import type { SimulatedHouse } from "./house.js";

const TICK_MS = SECOND_MS;
/** Real meters report every few seconds, however fast their values move. */
const METER_TICKS = 5;
const HTTP_DEVICES = ["battery", "car"];

/** Puts the simulated devices on the wire. The daemon reaches them as it would reach real ones. */
export class Peers {
  private readonly server: Server = createServer((request, response) => {
    this.answer(request).then(
      (body) => response.writeHead(body ? 200 : 404, { "content-type": "application/json" }).end(body),
      () => response.writeHead(400).end(),
    );
  });
  private readonly published = new Map<string, string>();
  private client?: MqttClient;
  private stopTicking?: Cancel;

  constructor(
    private readonly house: SimulatedHouse,
    private readonly clock: Clock,
  ) {}

  /** Serves `GET /ID`, `POST /ID/set` and the weather on loopback, and resolves to the port. */
  async serveHttp(): Promise<number> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return (this.server.address() as { port: number }).port;
  }

  /** Reports on `home/ID` and obeys `home/ID/set`. From now on, time passes in the house. */
  async joinBroker(url: string): Promise<void> {
    const client = connect(url, { queueQoSZero: false });
    this.client = client;
    // It reconnects by itself, and the daemon already says so when the broker is away.
    client.on("error", () => {});
    client.on("message", (topic, payload) => this.obey(topic.split("/")[1] ?? "", payload.toString()));
    await new Promise((resolve) => client.once("connect", resolve));
    await client.subscribeAsync(this.mqttDevices().map((id) => `home/${id}/set`));
    this.report(this.mqttDevices());

    let ticks = 0;
    let lastMs = this.clock.monotonic();
    this.stopTicking = every(this.clock, TICK_MS, () => {
      const nowMs = this.clock.monotonic();
      this.house.advance(nowMs - lastMs);
      lastMs = nowMs;
      ticks += 1;
      this.report(this.mqttDevices().filter((id) => id !== "meter" || ticks % METER_TICKS === 0));
    });
  }

  async stop(): Promise<void> {
    this.stopTicking?.();
    this.server.close();
    this.server.closeAllConnections();
    await this.client?.endAsync(true);
  }

  private mqttDevices(): string[] {
    return this.house.ids().filter((id) => !HTTP_DEVICES.includes(id));
  }

  /** Those whose state has changed since they last spoke. */
  private report(ids: readonly string[]): void {
    for (const id of ids) {
      const payload = JSON.stringify(this.house.state(id));
      if (this.published.get(id) === payload) continue;
      this.published.set(id, payload);
      this.client?.publish(`home/${id}`, payload, { retain: true });
    }
  }

  /** Only the door can publish a command, so each is well-formed. It is answered even if nothing changes. */
  private obey(id: string, command: string): void {
    this.house.apply(id, JSON.parse(command));
    this.published.delete(id);
    this.report([id]);
  }

  private async answer(request: IncomingMessage): Promise<string | undefined> {
    const { pathname, searchParams } = new URL(request.url ?? "", "http://127.0.0.1");
    if (pathname === "/v1/forecast")
      return JSON.stringify(forecastFor(searchParams, this.clock.now(), this.house.timeZone));
    const [, id = "", verb] = pathname.split("/");
    if (!HTTP_DEVICES.includes(id)) return undefined;
    if (request.method === "POST" && verb === "set") this.house.apply(id, state.parse(await json(request)));
    return JSON.stringify(this.house.state(id));
  }
}
