import { createECDH, createHash } from "node:crypto";
import { HOUSEHOLD, type TokenView } from "../model/access.js";
import { type Calls, implement, type PushMessage } from "../model/api.js";
import type { Clock } from "../model/clock.js";
import type { Command } from "../model/command.js";
import { DAY_MS, SECOND_MS } from "../model/duration.js";
import { CallError } from "../model/errors.js";
import { mapValues } from "../model/json.js";
import type { KeyValueStore, OpenKeyValueStore } from "../model/key-value-store.js";
import type { Notice, NoticeEvent } from "../model/notice.js";
import { type Caller, PEOPLE } from "../model/source.js";
import type { Buttons } from "./buttons.js";
import { type Channel, isUrgent, type Letter, repeatKey, screenOf } from "./channel.js";
import { USUAL_EVENTS } from "./settings.js";

type Subscription = Calls["push.subscribe"]["params"]["subscription"];
export type Subscriber = Subscription & { events: NoticeEvent[]; offered?: NoticeEvent[] };

export interface SigningKeys {
  publicKey: string;
  privateKey: string;
}

export interface PushParts {
  keyValues: OpenKeyValueStore;
  tokens: TokenView;
  buttons: Buttons;
  clock: Clock;
  /** A phone has subscribed, or has stopped. */
  onChange(): void;
  /** Origins to trust besides the browser makers'. */
  services: readonly string[];
}

/** Apple refuses a sender under a private name, as most homes have. No push service needs to learn the home's. */
const VAPID_SUBJECT = "mailto:hearthgate@example.org";

/** What a subscription that does not list its `offered` kinds had no way to choose. */
const NOT_IN_FIRST_RELEASE: readonly NoticeEvent[] = ["allowance", "outage", "room", "weekly_report"];

/** A kind that is newer than the subscription is on, as it would be for a new one. */
function eventsOf({ events, offered }: Subscriber): NoticeEvent[] {
  const isNewer = (event: NoticeEvent): boolean =>
    offered ? !offered.includes(event) : NOT_IN_FIRST_RELEASE.includes(event);
  return [...new Set([...events, ...USUAL_EVENTS.filter(isNewer)])];
}

const BROWSER_MAKERS =
  /^https:\/\/(fcm\.googleapis\.com|jmt\d+\.google\.com|([\w-]+\.)+(push\.apple\.com|push\.services\.mozilla\.com|notify\.windows\.com))$/;

/** An endpoint comes from a phone. Unchecked, it would let any viewer have the daemon POST to a plug. */
export function isPushService(endpoint: string, services: readonly string[]): boolean {
  const url = URL.parse(endpoint);
  if (!url || url.username || url.password || !/^https?:$/.test(url.protocol)) return false;
  return BROWSER_MAKERS.test(url.origin) || services.includes(url.origin);
}

/** RFC 8291: a point on P-256, and 16 bytes. */
function hasUsableKeys({ keys }: Subscription): boolean {
  try {
    const point = Buffer.from(keys.p256dh, "base64url");
    const curve = createECDH("prime256v1");
    curve.generateKeys();
    curve.computeSecret(point);
    return point.length === 65 && Buffer.from(keys.auth, "base64url").length === 16;
  } catch {
    return false;
  }
}

/** Web Push. A token has one subscription, under its id, so it dies with the token. */
export class Push {
  private readonly subscribers: KeyValueStore<Subscriber>;
  private readonly keys: KeyValueStore<SigningKeys>;

  readonly commands: Command[] = [
    implement("push.get", {
      summary: "Get the key to subscribe with, and this token's subscription",
      route: { method: "GET", path: "/v1/push" },
      roles: HOUSEHOLD,
      run: (_, caller) => this.stateOf(caller),
    }),
    implement("push.subscribe", {
      summary: "Send notices to this token's browser",
      route: { method: "PUT", path: "/v1/push" },
      roles: HOUSEHOLD,
      run: ({ subscription, events = USUAL_EVENTS }, caller) => {
        this.subscribe(this.idOf(caller), { ...subscription, events, offered: USUAL_EVENTS });
        return this.stateOf(caller);
      },
    }),
    implement("push.unsubscribe", {
      summary: "Send no more notices to this token's browser",
      route: { method: "DELETE", path: "/v1/push" },
      roles: HOUSEHOLD,
      run: (_, caller) => {
        this.subscribers.delete(this.idOf(caller));
        this.parts.onChange();
        return {};
      },
    }),
  ];

  constructor(private readonly parts: PushParts) {
    this.subscribers = parts.keyValues("notify.push");
    this.keys = parts.keyValues("notify.keys");
  }

  /** One for each subscription whose token still stands. */
  channels(): Channel[] {
    return this.subscribers.entries().flatMap(([id, stored]): Channel[] => {
      const { endpoint } = stored;
      const holder = this.parts.tokens.holderOf(id);
      if (!holder) this.subscribers.putLater(id, undefined);
      if (!holder || !isPushService(endpoint, this.parts.services)) return [];
      const current = (): Subscriber | undefined => {
        const subscriber = this.parts.tokens.holderOf(id) && this.subscribers.get(id);
        return subscriber?.endpoint === endpoint ? subscriber : undefined;
      };
      return [
        {
          key: `${id} ${endpoint}`,
          name: `the phone of ${holder.name}`,
          events: eventsOf(stored),
          write: async (notice) => {
            const subscriber = current();
            return subscriber && this.seal(notice, subscriber, PEOPLE.includes(holder.role) ? id : undefined);
          },
          onGone: () => current() && this.subscribers.putLater(id, undefined),
        },
      ];
    });
  }

  private subscribe(id: string, subscriber: Subscriber): void {
    if (!isPushService(subscriber.endpoint, this.parts.services))
      throw new CallError("invalid", "That push service is not known. An owner can add it to push_services.");
    if (!hasUsableKeys(subscriber)) throw new CallError("invalid", "The subscription's keys are not valid.");
    // A browser that has been paired anew keeps its endpoint, and must not hear everything twice.
    for (const [other, { endpoint }] of this.subscribers.entries()) {
      if (endpoint === subscriber.endpoint && other !== id) this.subscribers.delete(other);
    }
    this.subscribers.put(id, subscriber);
    this.parts.onChange();
  }

  private async seal(notice: Notice, subscription: Subscription, buttonsFor?: string): Promise<Letter> {
    const { buttons, clock } = this.parts;
    const message: PushMessage = {
      event: notice.event,
      title: notice.title,
      message: notice.message,
      tag: createHash("sha256").update(repeatKey(notice)).digest("base64url"),
      url: screenOf(notice),
      button: buttonsFor ? buttons.issue(notice, buttonsFor) : undefined,
    };
    const keepMs = notice.expiresAtMs ? notice.expiresAtMs - clock.now() : DAY_MS;
    const { generateRequestDetails } = await import("web-push");
    const { endpoint, headers, body } = generateRequestDetails(subscription, JSON.stringify(message), {
      vapidDetails: { subject: VAPID_SUBJECT, ...(await this.signingKeys()) },
      TTL: Math.max(0, Math.ceil(keepMs / SECOND_MS)),
      urgency: isUrgent(notice) ? "high" : "normal",
    });
    return { url: endpoint, headers: mapValues(headers, String), body: new Uint8Array(body) };
  }

  private async signingKeys(): Promise<SigningKeys> {
    const { generateVAPIDKeys } = await import("web-push");
    const stored = this.keys.get("vapid");
    if (stored) return stored;
    const made = generateVAPIDKeys();
    this.keys.put("vapid", made);
    return made;
  }

  private async stateOf(caller: Caller): Promise<Calls["push.get"]["result"]> {
    const subscriber = this.subscribers.get(this.idOf(caller));
    const { publicKey } = this.keys.get("vapid") ?? (await this.signingKeys());
    return {
      public_key: publicKey,
      endpoint: subscriber?.endpoint,
      events: subscriber ? eventsOf(subscriber) : USUAL_EVENTS,
    };
  }

  private idOf({ name }: Caller): string {
    const id = this.parts.tokens.idOf(name);
    if (!id) throw new CallError("forbidden", "Only a token can have a subscription.");
    return id;
  }
}
