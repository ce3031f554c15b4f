import { type Connection, callService, getConfig, getStates } from "home-assistant-js-websocket";
import { type Cancel, type Clock, every } from "../../src/model/clock.js";
import type { SendOutcome } from "../../src/model/connector.js";
import { MINUTE_MS, SECOND_MS } from "../../src/model/duration.js";
import type { Log } from "../../src/model/log.js";
import { SENT } from "../driver.js";
import { Outage } from "../outage.js";
import { domainOf, type Entity, entity, type ServiceCall, type Snapshot } from "./entity.js";
import { faultOf, openSession, TokenRefused } from "./session.js";
import type { HomeAssistantSettings } from "./settings.js";

export interface LinkWatcher {
  /** The snapshot is new: after a connect, or a change of units. */
  loaded(): void;
  changed(entityId: string, origin: "person" | "device" | undefined): void;
  down(): void;
}

const RETRY_MS = 2 * SECOND_MS;
/** Home Assistant can be set to ban an address after a few failed logins. */
const RETRY_TOKEN_MS = 60 * MINUTE_MS;
const PING_MS = 20 * SECOND_MS;
const REMEMBERED_CALLS = 100;
/** Errors that are raised before a device is reached. Any other may come after it has acted. */
const REFUSALS: readonly unknown[] = [
  "not_found",
  "invalid_format",
  "service_validation_error",
  "unauthorized",
];

export async function readSnapshot(connection: Connection): Promise<Snapshot> {
  const fahrenheit = (await getConfig(connection)).unit_system.temperature === "°F";
  const states = (await getStates(connection)).flatMap((state) => entity.safeParse(state).data ?? []);
  return { fahrenheit, entities: new Map(states.map((state) => [state.entity_id, state])) };
}

/** Follows some entities of a Home Assistant. It comes back by itself, and keeps nothing to send meanwhile. */
export class HomeAssistantLink {
  /** Undefined while the link is down. */
  snapshot?: Snapshot;
  private readonly entities = new Map<string, Entity>();
  private readonly outage: Outage;
  /** The contexts of our latest calls, which Home Assistant stamps on the changes that they cause. */
  private ownContexts: string[] = [];
  private readonly awaited: string[] = [];
  private connection?: Connection;
  private hangUp: Cancel = () => {};
  private sentRubbish = false;

  constructor(
    private readonly settings: HomeAssistantSettings,
    private readonly followed: ReadonlySet<string>,
    private readonly watcher: LinkWatcher,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {
    this.outage = new Outage(log, "Home Assistant");
  }

  start(): void {
    const session = new AbortController();
    let answered = false;
    const fail = (error: unknown): void => {
      if (session.signal.aborted) return;
      this.stop();
      this.outage.begin(faultOf(error).message);
      this.watcher.down();
      const delayMs = error instanceof TokenRefused ? RETRY_TOKEN_MS : RETRY_MS;
      this.hangUp = this.clock.after(delayMs, () => this.start());
    };
    const hear = (): void => {
      answered = true;
    };
    // A pulled cable closes no socket, and a server can hang at any step of the greeting.
    const stopPinging = every(this.clock, PING_MS, () => {
      if (!answered) return fail(new Error("it does not answer"));
      answered = false;
      this.connection?.ping().then(hear, fail);
    });
    this.hangUp = () => {
      stopPinging();
      session.abort();
    };
    this.follow(session.signal, fail).then(hear, fail);
  }

  stop(): void {
    this.hangUp();
    this.connection = undefined;
    this.snapshot = undefined;
  }

  /** Success says only that the service ran. An entity that is unavailable is skipped without a word. */
  async call({ entity: id, service, data }: ServiceCall, done: AbortSignal): Promise<SendOutcome> {
    if (!this.connection?.connected) return { status: "not_sent", detail: "Home Assistant is away." };
    if (done.aborted) return { status: "not_sent", detail: "There was no time left." };
    this.awaited.push(id);
    const answer = callService(this.connection, domainOf(id), service, data, { entity_id: id }).then(
      (result): SendOutcome => {
        const context = (result as Pick<Entity, "context"> | null)?.context;
        if (context) this.ownContexts = [context.id, ...this.ownContexts].slice(0, REMEMBERED_CALLS);
        return SENT;
      },
      (thrown): SendOutcome => {
        const { code, message } = faultOf(thrown);
        return {
          status: REFUSALS.includes(code) ? "refused" : "unknown",
          detail: `Home Assistant: ${message}`,
        };
      },
    );
    const silence = new Promise<SendOutcome>((resolve) => {
      done.addEventListener("abort", () => resolve(SENT), { once: true });
    });
    const outcome = await Promise.race([answer, silence]);
    this.awaited.splice(this.awaited.indexOf(id), 1);
    return outcome;
  }

  private async follow(end: AbortSignal, fail: (error: unknown) => void): Promise<void> {
    const connection = await openSession(this.settings, end, () => this.noteRubbish());
    connection.addEventListener("disconnected", () => fail(new Error("the connection closed")));
    /** Changes that arrive with the snapshot, before we get to read it. They are as new as it, or newer. */
    const meanwhile = new Map<string, Entity | undefined>();
    await connection.subscribeEvents<{ data: { entity_id: string; new_state: unknown } }>(({ data }) => {
      if (!this.followed.has(data.entity_id)) return;
      const state = data.new_state === null ? undefined : entity.parse(data.new_state);
      if (!this.snapshot) meanwhile.set(data.entity_id, state);
      this.remember(data.entity_id, state);
      if (this.snapshot) this.watcher.changed(data.entity_id, this.originOf(state));
    }, "state_changed");
    // After a switch between °C and °F, a setpoint of 21 means something else. Starting over reads the unit.
    await connection.subscribeEvents(() => fail(new Error("its settings changed")), "core_config_updated");

    const { entities, fahrenheit } = await readSnapshot(connection);
    if (end.aborted) return;
    for (const id of this.followed)
      this.remember(id, meanwhile.has(id) ? meanwhile.get(id) : entities.get(id));
    this.connection = connection;
    this.snapshot = { entities: this.entities, fahrenheit };
    this.outage.end();
    this.watcher.loaded();
  }

  private remember(id: string, state: Entity | undefined): void {
    if (state) this.entities.set(id, state);
    else this.entities.delete(id);
  }

  /** A token acts as the user who made it, so only the context tells that user's taps from our calls. */
  private originOf(state: Entity | undefined): "person" | "device" | undefined {
    if (!state?.context?.user_id) return undefined;
    // A change can arrive before the answer that names its context.
    const isOurs = this.awaited.includes(state.entity_id) || this.ownContexts.includes(state.context.id);
    return isOurs ? "device" : "person";
  }

  private noteRubbish(): void {
    if (!this.sentRubbish) this.log.warn("Home Assistant sent something unreadable, which is ignored.");
    this.sentRubbish = true;
  }
}
