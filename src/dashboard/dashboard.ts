import { ROOMS_UPDATED } from "../model/climate.js";
import { type Cancel, every } from "../model/clock.js";
import { MINUTE_MS, SECOND_MS } from "../model/duration.js";
import { ENERGY_UPDATED } from "../model/energy.js";
import type { DashboardContext, Link } from "./context.js";
import { type Group, messagesOf, PRESS } from "./discovery.js";
import { energyGroup } from "./energy.js";
import { HOLIDAY_PATH, holidayCommands, holidayGroup } from "./holiday.js";
import { oversightGroup } from "./oversight.js";
import { type Commands, Requests } from "./requests.js";
import { pathOfRoom, roomCommands, roomGroup } from "./rooms.js";
import { type Claim, Tenancy } from "./tenancy.js";

/** How long a home that is new to the broker listens for another that has its id. */
const LISTEN_MS = 2 * SECOND_MS;
/** Home Assistant's birth topic does not follow its discovery prefix, though many set it to. */
const BIRTH_TOPIC = "homeassistant/status";
const NEWS = ["kill.changed", "pause.changed", "approval.updated", "policy.changed", "notice"] as const;

/** `stay` is for a reload, which is too short to be shown as an absence. `vanish` takes the entities away. */
export type Leaving = "stay" | "offline" | "vanish";

/** Shows the home in Home Assistant by MQTT discovery, and takes what is asked there to the door. */
export class Dashboard {
  private readonly tenancy: Tenancy;
  /** By the path of their group. */
  private readonly requests = new Map<string, Requests>();
  /** What the broker has been sent since the last announcement, by topic. */
  private readonly sent = new Map<string, string>();
  private readonly cancels: Cancel[];
  private link: Link;
  private closing: Promise<void> | undefined;
  private cancelListening: Cancel | undefined;
  private isStopping = false;
  private lastRequest: string | undefined;
  /** Kept until the planner has news, since the saving is slow to work out. */
  private energy: Group | undefined;

  constructor(private readonly context: DashboardContext) {
    const { clock, events } = context;
    const refresh = (): void => this.refresh();
    const { rooms } = context.climate();
    for (const room of rooms) this.offer(pathOfRoom(room), roomCommands(context, room));
    if (rooms.length > 0) this.offer(HOLIDAY_PATH, holidayCommands(context));
    this.tenancy = new Tenancy(context);
    this.link = this.connect();
    this.cancels = [
      // The end of a fault raises no event, and nor does midnight.
      every(clock, MINUTE_MS, refresh),
      ...NEWS.map((name) => events.on(name, refresh)),
      events.on("broadcast", ({ method }) => {
        if (method === ENERGY_UPDATED) this.energy = undefined;
        if (method === ENERGY_UPDATED || method === ROOMS_UPDATED) refresh();
      }),
    ];
  }

  async stop(leaving: Leaving): Promise<void> {
    this.isStopping = true;
    for (const cancel of [...this.cancels, this.cancelListening]) cancel?.();
    await Promise.all([...this.requests.values()].map((requests) => requests.finish()));
    if (leaving === "vanish" && this.tenancy.isSettled) this.retain(new Map());
    if (leaving === "offline" && this.tenancy.isSettled)
      this.link.publish(this.availability, "offline", { retain: true });
    await Promise.all([this.closing, this.link.close()]);
  }

  private get availability(): string {
    return `${this.tenancy.id}/availability`;
  }

  private offer(path: string, commands: Commands): void {
    const requests = new Requests(this.context, commands, (sentence) => {
      this.lastRequest = sentence;
      this.refresh();
    });
    this.requests.set(path, requests);
  }

  private connect(): Link {
    const { context, tenancy } = this;
    const link = context.connect({ topic: this.availability, payload: "offline" });
    // The broker replays a retained command at each reconnect, long after it was meant.
    const onLive = (topic: string, handle: (text: string) => void): void => {
      link.subscribe(topic, (text, { retained }) => {
        if (!retained && text !== "" && !this.isStopping) handle(text);
      });
    };
    const onCommand = (path: string, handle: (text: string) => void): void =>
      onLive(`${tenancy.id}/${path}`, (text) => tenancy.isSettled && handle(text));
    const onPress = (path: string, isDone: () => boolean, act: () => Promise<unknown>): void =>
      onCommand(path, (text) => {
        if (text !== PRESS || isDone()) return;
        act().catch((error) => context.log.error({ err: error }, `Home Assistant's "${path}" failed.`));
      });
    onPress("engage", () => context.view.killSwitch().engaged, context.engage);
    onPress("pause", () => context.view.agentPause().paused, context.pauseAgents);
    for (const [path, requests] of this.requests) {
      for (const command of Object.keys(requests.commands.read))
        onCommand(`${path}/${command}`, (text) => requests.hear(command, text));
    }
    for (const topic of new Set([BIRTH_TOPIC, `${context.discoveryPrefix}/status`]))
      onLive(topic, (text) => text === "online" && this.announce());
    // The broker may notice only now that an earlier connection has died, and send its last will.
    onLive(this.availability, (text) => text === "offline" && this.announce());
    onLive(`${tenancy.id}/claim`, (text) => {
      const rival = tenancy.rivalIn(text);
      if (rival && tenancy.yieldsTo(rival)) this.makeWayFor(rival);
      else if (rival) this.arrive();
    });
    link.watch({ up: () => this.arrive() });
    return link;
  }

  private arrive(): void {
    const { tenancy } = this;
    this.link.publish(`${tenancy.id}/claim`, tenancy.claim());
    this.cancelListening?.();
    if (tenancy.isSettled) this.announce();
    else
      this.cancelListening = this.context.clock.after(LISTEN_MS, () => {
        tenancy.settle([...tenancy.topics]);
        this.announce();
      });
  }

  private makeWayFor(rival: Claim): void {
    const { tenancy } = this;
    const taken = tenancy.id;
    this.cancelListening?.();
    tenancy.makeWayFor(rival);
    this.context.log.warn(
      `Another Hearthgate is "${taken}" on this broker, so this one is "${tenancy.id}" in Home Assistant.`,
    );
    // The last will belongs to the connection, and must move too.
    this.closing = this.link.close();
    this.link = this.connect();
  }

  /** The broker may have lost what it retained, so all is sent again. */
  private announce(): void {
    this.sent.clear();
    this.refresh();
  }

  private refresh(): void {
    if (!this.tenancy.isSettled || this.isStopping) return;
    const { context, requests } = this;
    const climate = context.climate();
    this.energy ??= context.energy && energyGroup(context, context.energy);
    const holiday = requests.get(HOLIDAY_PATH);
    const groups = [
      oversightGroup(context, this.lastRequest),
      ...climate.rooms.map((room) => roomGroup(context, room, requests.get(pathOfRoom(room))?.refusal)),
      ...(holiday ? [holidayGroup(context, climate, holiday.refusal)] : []),
      ...(this.energy ? [this.energy] : []),
    ];
    const messages = groups.flatMap((group) => messagesOf(this.tenancy.id, context.discoveryPrefix, group));
    this.retain(new Map([...messages, [this.availability, "online"]]));
  }

  /** Makes these all that the broker retains for the home. An empty message takes a group's entities away. */
  private retain(messages: ReadonlyMap<string, string>): void {
    const gone = this.tenancy.topics.filter((topic) => !messages.has(topic)).reverse();
    for (const [topic, text] of [...gone.map((topic) => [topic, ""] as const), ...messages]) {
      if (this.sent.get(topic) === text) continue;
      if (!this.link.publish(topic, text, { retain: true })) return;
      this.sent.set(topic, text);
    }
    this.tenancy.settle([...messages.keys()]);
  }
}
