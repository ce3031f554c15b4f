import { type Connection, callService, getConfig, getStates, getUser } from "home-assistant-js-websocket";
import { z } from "zod";
import { type Cancel, type Clock, every } from "../../src/model/clock.js";
import type { SendOutcome } from "../../src/model/connector.js";
import { MINUTE_MS, SECOND_MS } from "../../src/model/duration.js";
import type { Log } from "../../src/model/log.js";
import { notSent, SENT } from "../driver.js";
import { Outage } from "../outage.js";
import { type Author, Authors } from "./authors.js";
import { domainOf, type Entity, entity, type ServiceCall, type Snapshot } from "./entity.js";
import { faultOf, openSession, TokenRefused } from "./session.js";
import type { HomeAssistantSettings } from "./settings.js";

export interface LinkWatcher {
  /** The snapshot is new: after a connect, or a change of units. */
  loaded(snapshot: Snapshot): void;
  changed(entityId: string, author: Author): void;
  /** The entity has lately been written again as it was. */
  restated(entityId: string): void;
  down(): void;
}

const RETRY_MS = 2 * SECOND_MS;
/** Home Assistant can be set to ban an address after a few failed logins. */
const RETRY_TOKEN_MS = 60 * MINUTE_MS;
const PING_MS = 20 * SECOND_MS;
const RESTATED_POLL_MS = MINUTE_MS;
/**
 * Lists the entities that were lately written again with no change. It has to be a template: `state_reported`
 * cannot be subscribed to, and `get_states` answers from a cache in which `last_reported` does not move.
 */
const RESTATED_TEMPLATE = `[{% for id in ids %}{% set found = states[id] %}
  {%- if found and found.last_reported > found.last_updated
    and (utcnow() - found.last_reported).total_seconds() < within_s %}"{{ id }}",{% endif %}
{%- endfor %}]`;
/** Errors that are raised before a device is reached. Any other may come after it has acted. */
const REFUSALS: readonly unknown[] = [
  "not_found",
  "invalid_format",
  "service_validation_error",
  "unauthorized",
];

function looksOf({ state, attributes }: Entity): string {
  return JSON.stringify([state, attributes]);
}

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
  readonly outage: Outage;
  private readonly authors = new Authors();
  private readonly awaited: string[] = [];
  private connection?: Connection;
  private hangUp: Cancel = () => {};
  private sentInvalid = false;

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
    // Without an answer, steady readings only age. The pings decide whether the link is lost.
    const stopAsking = every(this.clock, RESTATED_POLL_MS, () => void this.askRestated().catch(() => {}));
    this.hangUp = () => {
      stopPinging();
      stopAsking();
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
  async call(
    { entity: id = "", domain = domainOf(id), service, data }: ServiceCall,
    done: AbortSignal,
  ): Promise<SendOutcome> {
    if (!this.connection?.connected) return notSent("Home Assistant is away.");
    if (done.aborted) return notSent("There was no time left.");
    this.awaited.push(id);
    const answer = callService(
      this.connection,
      domain,
      service,
      data,
      id ? { entity_id: id } : undefined,
    ).then(
      (result): SendOutcome => {
        const context = (result as Pick<Entity, "context"> | null)?.context;
        if (context) this.authors.noteOwnCall(context.id);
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
    const connection = await openSession(this.settings, end, () => this.noteInvalid());
    connection.addEventListener("disconnected", () => fail(new Error("the connection closed")));
    /** Changes that arrive with the snapshot, before we get to read it. They are as new as it, or newer. */
    const meanwhile = new Map<string, Entity | undefined>();
    await connection.subscribeEvents<{ data: { entity_id: string; new_state: unknown } }>(({ data }) => {
      if (Authors.learnsFrom(data.entity_id))
        this.authors.learn(data.entity_id, entity.safeParse(data.new_state).data);
      if (!this.followed.has(data.entity_id)) return;
      const state = data.new_state === null ? undefined : entity.parse(data.new_state);
      const before = this.entities.get(data.entity_id);
      this.remember(data.entity_id, state);
      if (!this.snapshot) meanwhile.set(data.entity_id, state);
      // An entity with `force_update` makes an event of every write.
      else if (state && before && looksOf(state) === looksOf(before)) this.watcher.restated(data.entity_id);
      else
        this.watcher.changed(data.entity_id, this.authors.of(state, this.awaited.includes(data.entity_id)));
    }, "state_changed");
    // After a switch between °C and °F, a setpoint of 21 means something else. Starting over reads the unit.
    await connection.subscribeEvents(() => fail(new Error("its settings changed")), "core_config_updated");

    this.authors.ownUser = (await getUser(connection).catch(() => undefined))?.id;
    const { entities, fahrenheit } = await readSnapshot(connection);
    if (end.aborted) return;
    for (const [id, state] of entities) if (Authors.learnsFrom(id)) this.authors.learn(id, state);
    for (const id of this.followed)
      this.remember(id, meanwhile.has(id) ? meanwhile.get(id) : entities.get(id));
    this.connection = connection;
    this.snapshot = { entities: this.entities, fahrenheit };
    this.outage.end();
    this.watcher.loaded(this.snapshot);
  }

  private async askRestated(): Promise<void> {
    const { connection } = this;
    if (!connection) return;
    const variables = { ids: [...this.followed], within_s: (1.5 * RESTATED_POLL_MS) / SECOND_MS };
    // A template is a subscription, of which the first answer is all that is needed.
    let isAnswered = false;
    const subscription = connection.subscribeMessage<{ result?: unknown }>(
      ({ result }) => {
        if (isAnswered) return;
        isAnswered = true;
        subscription.then((unsubscribe) => unsubscribe()).catch(() => {});
        for (const id of z.array(z.string()).parse(result)) this.watcher.restated(id);
      },
      { type: "render_template", template: RESTATED_TEMPLATE, variables },
    );
    await subscription;
  }

  private remember(id: string, state: Entity | undefined): void {
    if (state) this.entities.set(id, state);
    else this.entities.delete(id);
  }

  private noteInvalid(): void {
    if (!this.sentInvalid) this.log.warn("Home Assistant sent something unreadable, which is ignored.");
    this.sentInvalid = true;
  }
}
