import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { type WebSocket, WebSocketServer } from "ws";

import { SECRET } from "../conformance.js";
import { listen } from "../fakes/network.js";

type Attributes = Record<string, unknown>;
type Context = { id: string; parent_id: string | null; user_id: string | null };
export type FakeEntity = { entity_id: string; state: string; attributes: Attributes; context?: Context };
export type Call = { entity: string; service: string; data: Attributes };

export function context(user_id: string | null = null): Context {
  return { id: randomUUID(), parent_id: null, user_id };
}

/** What each service does to its entity: a new state, and new attributes. */
export function effectOf({ entity, service, data }: Call): [string | undefined, Attributes] {
  const isLight = entity.startsWith("light.");
  const brightness = Math.round((255 * Number(data.brightness_pct ?? 100)) / 100);
  const { hvac_mode, ...temperatures } = data;
  const effects: Record<string, [string | undefined, Attributes]> = {
    turn_on: ["on", isLight ? { brightness } : {}],
    turn_off: ["off", isLight ? { brightness: null } : {}],
    set_temperature: [undefined, temperatures],
    set_operation_mode: [String(data.operation_mode), {}],
    set_hvac_mode: [String(hvac_mode), {}],
    set_cover_position: [data.position ? "open" : "closed", { current_position: data.position }],
    open_cover: ["open", {}],
    close_cover: ["closed", {}],
    select_option: [String(data.option), {}],
    set_value: [Number(data.value).toFixed(1), {}],
  };
  return effects[service] ?? [undefined, {}];
}

/** Home Assistant's WebSocket API, with its habits: events before answers, and none for an equal state. */
class FakeHomeAssistant {
  readonly entities = new Map<string, FakeEntity>();
  readonly calls: Call[] = [];
  /** Hourly, by weather entity. */
  readonly forecasts = new Map<string, object[]>();
  registries: Record<string, object[]> = {};
  unit = "°C";
  logins = 0;
  wire!: Awaited<ReturnType<typeof listen>>;
  /** `deaf` answers and does nothing, `hang` does neither, and any other word is an error's code. */
  treat: (call: Call) => string | undefined = () => undefined;
  /** What the integration behind an entity makes of a call. */
  effectOf = effectOf;
  /** Every state that an entity has been in. */
  readonly history: FakeEntity[] = [];
  /** The entities that their integration keeps writing with no change. */
  readonly steady = new Set<string>();
  /** It takes connections and says nothing more. */
  frozen = false;
  private readonly subscriptions = new Map<WebSocket, Map<string, number>>();

  constructor(entities: readonly FakeEntity[]) {
    for (const entity of entities) this.entities.set(entity.entity_id, { context: context(), ...entity });
  }

  get settings() {
    return { url: `http://${this.wire.host}`, token: SECRET };
  }

  async start() {
    const server = createServer();
    const sockets = new WebSocketServer({ server, path: "/api/websocket" });
    sockets.on("connection", (socket) => this.greet(socket)).on("error", () => {});
    this.wire = await listen(server);
    return this;
  }

  set(id: string, state: string | undefined, attributes: Attributes = {}, cause = context()) {
    const old_state = this.entities.get(id);
    const new_state = {
      entity_id: id,
      state: state ?? old_state?.state ?? "unknown",
      attributes: { ...old_state?.attributes, ...attributes },
      context: cause,
    };
    if (JSON.stringify({ ...old_state, context: cause }) === JSON.stringify(new_state)) return;
    this.entities.set(id, new_state);
    this.history.push(new_state);
    this.fire("state_changed", { entity_id: id, old_state, new_state });
  }

  fire(event_type: string, data: unknown) {
    for (const [socket, ids] of this.subscriptions) {
      const id = ids.get(event_type);
      if (id) socket.send(JSON.stringify({ id, type: "event", event: { event_type, data } }));
    }
  }

  sendRaw(text: string) {
    for (const socket of this.subscriptions.keys()) socket.send(text);
  }

  private greet(socket: WebSocket) {
    const send = (message: object) => this.frozen || socket.send(JSON.stringify(message));
    send({ type: "auth_required", ha_version: "2026.12.2" });
    socket.on("error", () => {}).on("close", () => this.subscriptions.delete(socket));
    socket.once("message", (data) => {
      this.logins += 1;
      if (JSON.parse(String(data)).access_token !== SECRET) {
        send({ type: "auth_invalid", message: "Invalid access token or password" });
        return socket.close();
      }
      send({ type: "auth_ok", ha_version: "2026.12.2" });
      this.subscriptions.set(socket, new Map());
      let lastId = 0;
      socket.on("message", (data) => {
        const message = JSON.parse(String(data));
        const answer = message.id > lastId ? this.answer(socket, message) : failure("id_reuse");
        lastId = message.id;
        if (answer) send({ id: message.id, ...answer });
      });
    });
  }

  // biome-ignore lint/suspicious/noExplicitAny: frames as the client library wrote them
  private answer(socket: WebSocket, message: any) {
    switch (message.type) {
      case "ping":
        return { type: "pong" };
      case "get_config":
        return success({ unit_system: { temperature: this.unit }, state: "RUNNING" });
      case "auth/current_user":
        return success({ id: "owner" });
      case "render_template": {
        const event = { result: message.variables.ids.filter((id: string) => this.steady.has(id)) };
        setImmediate(() => socket.send(JSON.stringify({ id: message.id, type: "event", event })));
        return success(null);
      }
      case "unsubscribe_events":
        return success(null);
      case "get_states":
        return success([...this.entities.values()]);
      case "subscribe_events":
        this.subscriptions.get(socket)?.set(message.event_type, message.id);
        return success(null);
      case "call_service":
        if (message.service === "get_forecasts") return this.forecastFor(message.target.entity_id, message);
        return this.serve({
          // A script is also a service under its own name.
          entity: message.target?.entity_id ?? `${message.domain}.${message.service}`,
          service: message.service,
          data: message.service_data ?? {},
        });
      default: {
        const rows = this.registries[/^config\/(\w+)_registry\/list$/.exec(message.type)?.[1] ?? ""];
        return rows ? success(rows) : failure("unknown_command");
      }
    }
  }

  private forecastFor(id: string, message: { service_data: Attributes; return_response?: boolean }) {
    const forecast = message.service_data.type === "hourly" && this.forecasts.get(id);
    if (!message.return_response) return failure("service_validation_error");
    return forecast
      ? success({ context: context(), response: { [id]: { forecast } } })
      : failure("home_assistant_error");
  }

  private serve(call: Call) {
    this.calls.push(call);
    const treatment = this.treat(call);
    if (treatment === "hang") return undefined;
    if (treatment && treatment !== "deaf") return failure(treatment);
    const cause = context("owner");
    if (
      !treatment &&
      this.entities.has(call.entity) &&
      this.entities.get(call.entity)?.state !== "unavailable"
    ) {
      this.set(call.entity, ...this.effectOf(call), cause);
    }
    return success({ context: cause });
  }
}

function success(result: unknown) {
  return { type: "result", success: true, result };
}

function failure(code: string) {
  return { type: "result", success: false, error: { code, message: `It failed with ${code}.` } };
}

export function entity(entity_id: string, state: string, attributes: Attributes = {}): FakeEntity {
  return { entity_id, state, attributes };
}

export function thermostat(attributes: Attributes = {}): FakeEntity {
  const usual = { hvac_modes: ["off", "heat"], min_temp: 7, max_temp: 35, supported_features: 385 };
  return entity("climate.hall", "heat", {
    ...usual,
    temperature: 19,
    current_temperature: 18.5,
    ...attributes,
  });
}

export function fakeHomeAssistant(...entities: FakeEntity[]) {
  return new FakeHomeAssistant(entities).start();
}
