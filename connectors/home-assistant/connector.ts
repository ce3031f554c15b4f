import type { Cancel, Clock } from "../../src/model/clock.js";
import type { Connector, DeviceCommand, DeviceListener, SendOutcome } from "../../src/model/connector.js";
import { SECOND_MS } from "../../src/model/duration.js";
import type { Log } from "../../src/model/log.js";
import { Reporter } from "../reporter.js";
import { Assembly } from "./assembly.js";
import { notSent, type ServiceCall, type Snapshot } from "./entity.js";
import { Follower } from "./follower.js";
import { HomeAssistantLink } from "./link.js";
import type { HomeAssistantDevice, HomeAssistantSettings } from "./settings.js";

/** How long a step of a command may take to show. All its steps must fit into the device's timeout. */
const SETTLE_MS = 1.5 * SECOND_MS;
const TAKE_BACK_MS = 10 * SECOND_MS;

export class HomeAssistantConnector implements Connector {
  private readonly followers = new Map<string, Follower>();
  /** Each is called when an entity changes. */
  private readonly settling = new Set<() => void>();
  private link?: HomeAssistantLink;

  constructor(
    private readonly settings: HomeAssistantSettings,
    private readonly devices: Readonly<Record<string, HomeAssistantDevice>>,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  async start(listener: DeviceListener): Promise<void> {
    for (const [id, device] of Object.entries(this.devices))
      this.followers.set(id, new Follower(new Assembly(device), new Reporter(id, listener, this.log)));
    const all = [...this.followers.values()];
    const tell = (entityId: string, use: (follower: Follower, snapshot: Snapshot) => void): void => {
      const snapshot = this.link?.snapshot;
      for (const one of all) if (snapshot && one.assembly.entityIds.has(entityId)) use(one, snapshot);
    };
    this.link = new HomeAssistantLink(
      this.settings,
      new Set(all.flatMap(({ assembly }) => [...assembly.entityIds])),
      {
        loaded(snapshot) {
          for (const one of all) one.loaded(snapshot);
        },
        changed: (entityId, origin) => {
          tell(entityId, (one, snapshot) => one.changed(snapshot, entityId, origin));
          for (const check of this.settling) check();
        },
        restated: (entityId) => tell(entityId, (one, snapshot) => one.restated(snapshot, entityId)),
        down() {
          for (const one of all) one.lost();
        },
      },
      this.clock,
      this.log,
    );
    this.link.start();
  }

  async send(id: string, { params }: DeviceCommand, done: AbortSignal): Promise<SendOutcome> {
    const { link } = this;
    const follower = this.followers.get(id);
    if (!link?.snapshot || !follower) return notSent("Home Assistant is away.");

    const command = follower.begin();
    const make = (call: ServiceCall, isLast: boolean): Promise<SendOutcome> => {
      command.midway = !isLast;
      return link.call(call, done);
    };
    const outcome = await follower.assembly.send(params, {
      snapshot: link.snapshot,
      prepare: (call) => make(call, false),
      finish: (call) => make(call, true),
      takeBack: async (call) => {
        if (!follower.isSending(command)) return notSent("A newer command has begun.");
        command.midway = true;
        const patience = new AbortController();
        const cancel = this.clock.after(TAKE_BACK_MS, () => patience.abort());
        return link.call(call, patience.signal).finally(cancel);
      },
      settle: (isShown) => this.settle(isShown, done),
    });
    follower.end(command, link.snapshot, outcome.status === "sent" && !done.aborted);
    return outcome;
  }

  async stop(): Promise<void> {
    this.link?.stop();
  }

  private async settle(isShown: () => boolean, done: AbortSignal): Promise<void> {
    if (isShown() || done.aborted) return;
    await new Promise<void>((resolve) => {
      const end = (): void => {
        cancel();
        this.settling.delete(check);
        resolve();
      };
      const check = (): void => {
        if (isShown()) end();
      };
      const cancel: Cancel = this.clock.after(SETTLE_MS, end);
      this.settling.add(check);
      done.addEventListener("abort", end, { once: true });
    });
  }
}
