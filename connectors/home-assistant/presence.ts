import type { BrokerLink } from "../mqtt/link.js";
import type { PresenceSettings } from "./settings.js";

export interface PresenceState {
  status: "running" | "stopped" | "fault";
  engaged: boolean;
  waiting: number;
}

/** All that Home Assistant can see and do. Its messages carry no identity, so nothing here loosens anything. */
export interface PresenceHost {
  state(): PresenceState;
  engage(): void;
}

const PRESS = "PRESS";

function discoveryMessage(id: string): object {
  const part = (platform: string, key: string, name: string, rest: object): [string, object] => [
    key,
    { platform, name, unique_id: `${id}_${key}`, ...rest },
  ];
  const shows = (template: string): object => ({ state_topic: `${id}/state`, value_template: template });
  return {
    device: { identifiers: [id], name: "Hearthgate", manufacturer: "Hearthgate" },
    origin: { name: "Hearthgate" },
    availability_topic: `${id}/availability`,
    components: Object.fromEntries([
      part("sensor", "status", "Status", {
        ...shows("{{ value_json.status }}"),
        device_class: "enum",
        options: ["running", "stopped", "fault"],
      }),
      part("sensor", "waiting", "Waiting approvals", shows("{{ value_json.waiting }}")),
      part("binary_sensor", "engaged", "Kill switch", shows("{{ 'ON' if value_json.engaged else 'OFF' }}")),
      // A button, because a switch would promise a way back.
      part("button", "engage", "Engage kill switch", { command_topic: `${id}/engage`, payload_press: PRESS }),
    ]),
  };
}

/** Shows Hearthgate in Home Assistant, by MQTT discovery. */
export class Presence {
  private readonly link: BrokerLink;
  private shown?: string;

  constructor(
    private readonly settings: PresenceSettings,
    connect: (will: { topic: string; payload: string }) => BrokerLink,
    private readonly host: PresenceHost,
  ) {
    const { id, discovery_prefix } = settings;
    this.link = connect({ topic: `${id}/availability`, payload: "offline" });
    this.link.subscribe(`${id}/engage`, (text, { retained }) => {
      // A retained press would stop the house again at every reconnect.
      if (text === PRESS && !retained) host.engage();
    });
    this.link.subscribe(`${discovery_prefix}/status`, (text) => {
      if (text === "online") this.announce();
    });
    this.link.watch({ up: () => this.announce() });
  }

  /** Publishes the state if it has changed. */
  refresh(): void {
    const state = JSON.stringify(this.host.state());
    if (state !== this.shown) this.retain(`${this.settings.id}/state`, state);
    this.shown = state;
  }

  /** `isStaying` is for a reload, which is too short to be shown as an absence. */
  async stop(isStaying = false): Promise<void> {
    if (!isStaying) this.retain(`${this.settings.id}/availability`, "offline");
    await this.link.close();
  }

  private announce(): void {
    const { id, discovery_prefix } = this.settings;
    this.retain(`${discovery_prefix}/device/${id}/config`, JSON.stringify(discoveryMessage(id)));
    this.shown = undefined;
    this.refresh();
    this.retain(`${id}/availability`, "online");
  }

  private retain(topic: string, text: string): void {
    this.link.publish(topic, text, { retain: true });
  }
}
