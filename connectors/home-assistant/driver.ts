import type { Cancel } from "../../src/model/clock.js";
import type { DeviceCommand, SendOutcome } from "../../src/model/connector.js";
import { SECOND_MS } from "../../src/model/duration.js";
import type { Driver, DriverContext } from "../driver.js";
import { notSent } from "../driver.js";
import { Assembly } from "./assembly.js";
import type { ServiceCall, Snapshot } from "./entity.js";
import { Follower } from "./follower.js";
import { HomeAssistantLink } from "./link.js";
import type { HomeAssistantDevice, HomeAssistantSettings } from "./settings.js";

/** How long a step of a command may take to show. All its steps must fit into the device's timeout. */
const SETTLE_MS = 1.5 * SECOND_MS;
const TAKE_BACK_MS = 10 * SECOND_MS;

/** The one link to Home Assistant, and the devices behind it. */
class Hub {
  private readonly followers: Follower[] = [];
  private readonly entityIds = new Set<string>();
  /** Each is called when an entity changes. */
  private readonly settling = new Set<() => void>();
  private readonly link: HomeAssistantLink;

  constructor(
    settings: HomeAssistantSettings,
    private readonly context: Pick<DriverContext, "clock" | "log" | "stopped" | "watchLink">,
  ) {
    const all = this.followers;
    const tell = (entityId: string, use: (follower: Follower, snapshot: Snapshot) => void): void => {
      const snapshot = this.link.snapshot;
      for (const one of all) if (snapshot && one.assembly.entityIds.has(entityId)) use(one, snapshot);
    };
    this.link = new HomeAssistantLink(
      settings,
      this.entityIds,
      {
        loaded(snapshot) {
          for (const one of all) one.loaded(snapshot);
        },
        changed: (entityId, author) => {
          tell(entityId, (one, snapshot) => one.changed(snapshot, entityId, author));
          for (const check of this.settling) check();
        },
        restated: (entityId) => tell(entityId, (one, snapshot) => one.restated(snapshot, entityId)),
        down() {
          for (const one of all) one.lost();
        },
      },
      context.clock,
      context.log,
    );
    context.watchLink(this.link.outage);
    if (!context.stopped.aborted) this.link.start();
    context.stopped.addEventListener("abort", () => this.link.stop());
  }

  join(follower: Follower): Driver {
    this.followers.push(follower);
    for (const id of follower.assembly.entityIds) this.entityIds.add(id);
    return { send: (command, done) => this.send(follower, command, done) };
  }

  private async send(follower: Follower, asked: DeviceCommand, done: AbortSignal): Promise<SendOutcome> {
    const { link } = this;
    if (!link.snapshot) return notSent("Home Assistant is away.");

    const command = follower.begin();
    const make = (call: ServiceCall, isLast: boolean): Promise<SendOutcome> => {
      command.midway = !isLast;
      return link.call(call, done);
    };
    const outcome = await follower.assembly.send(asked, {
      snapshot: link.snapshot,
      prepare: (call) => make(call, false),
      finish: (call) => make(call, true),
      takeBack: async (call) => {
        if (!follower.isSending(command)) return notSent("A newer command has begun.");
        command.midway = true;
        const patience = new AbortController();
        const cancel = this.context.clock.after(TAKE_BACK_MS, () => patience.abort());
        return link.call(call, patience.signal).finally(cancel);
      },
      settle: (isShown) => this.settle(isShown, done),
    });
    follower.end(command, link.snapshot, outcome.status === "sent" && !done.aborted);
    return outcome;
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
      const cancel: Cancel = this.context.clock.after(SETTLE_MS, end);
      this.settling.add(check);
      done.addEventListener("abort", end, { once: true });
    });
  }
}

export function createDriver(
  device: HomeAssistantDevice,
  context: DriverContext,
  { home_assistant }: { home_assistant?: HomeAssistantSettings },
): Driver {
  if (!home_assistant) throw new Error('The config has no "home_assistant".');
  const hub = context.shared("home_assistant", () => new Hub(home_assistant, context));
  return hub.join(new Follower(new Assembly(device), context.reporter));
}
