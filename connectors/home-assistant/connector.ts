import type { Clock } from "../../src/model/clock.js";
import type {
  Connector,
  DeviceCommand,
  DeviceListener,
  Report,
  SendOutcome,
} from "../../src/model/connector.js";
import { canonicalJson } from "../../src/model/json.js";
import type { Log } from "../../src/model/log.js";
import { inSteps } from "../driver.js";
import { Reporter } from "../reporter.js";
import { Assembly } from "./assembly.js";
import type { Snapshot } from "./entity.js";
import { HomeAssistantLink } from "./link.js";
import type { HomeAssistantDevice, HomeAssistantSettings } from "./settings.js";

interface Followed {
  assembly: Assembly;
  reporter: Reporter;
  /** Its abilities as last told. */
  described?: string;
  /** Between the calls of one command, its entities may spell a state that nobody asked for. */
  midway?: boolean;
}

function report(device: Followed, snapshot: Snapshot, marks: Omit<Report, "state">): void {
  const { assembly, reporter } = device;
  const absentee = assembly.absentee(snapshot);
  if (absentee) {
    reporter.lost(
      `${absentee} is ${snapshot.entities.has(absentee) ? "unavailable" : "not"} in Home Assistant`,
    );
    return;
  }
  const abilities = assembly.abilities(snapshot);
  if (device.described !== canonicalJson(abilities)) reporter.describe(abilities);
  device.described = canonicalJson(abilities);
  if (device.midway) return;

  const values = Object.entries(assembly.read(snapshot));
  reporter.report({
    state: Object.fromEntries(values.filter(([, value]) => value !== undefined)),
    unknown: values.filter(([, value]) => value === undefined).map(([name]) => name),
    bridgeOnly: assembly.controls.some((id) => snapshot.entities.get(id)?.attributes.assumed_state === true),
    ...marks,
  });
}

export class HomeAssistantConnector implements Connector {
  private readonly followed = new Map<string, Followed>();
  private link?: HomeAssistantLink;

  constructor(
    private readonly settings: HomeAssistantSettings,
    private readonly devices: Readonly<Record<string, HomeAssistantDevice>>,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  async start(listener: DeviceListener): Promise<void> {
    for (const [id, device] of Object.entries(this.devices)) {
      this.followed.set(id, {
        assembly: new Assembly(device),
        reporter: new Reporter(id, listener, this.log),
      });
    }
    const all = [...this.followed.values()];
    const reportAll = (devices: Followed[], marks: Omit<Report, "state">): void => {
      for (const device of devices) if (this.link?.snapshot) report(device, this.link.snapshot, marks);
    };
    this.link = new HomeAssistantLink(
      this.settings,
      new Set(all.flatMap(({ assembly }) => [...assembly.entityIds])),
      {
        loaded: () => reportAll(all, { retained: true }),
        changed(entityId, origin) {
          const affected = all.filter(({ assembly }) => assembly.entityIds.has(entityId));
          reportAll(affected, { origin });
        },
        down() {
          for (const { reporter } of all) reporter.lost();
        },
      },
      this.clock,
      this.log,
    );
    this.link.start();
  }

  async send(id: string, { params }: DeviceCommand, done: AbortSignal): Promise<SendOutcome> {
    const { link } = this;
    const device = this.followed.get(id);
    if (!link?.snapshot || !device) return { status: "not_sent", detail: "Home Assistant is away." };
    const absentee = device.assembly.absentee(link.snapshot);
    if (absentee) return { status: "not_sent", detail: `${absentee} is unavailable in Home Assistant.` };
    const calls = device.assembly.calls(params, link.snapshot);
    if (typeof calls === "string") return { status: "not_sent", detail: calls };

    let answered = 0;
    const outcome = await inSteps(
      calls.map((call, index) => async () => {
        device.midway = index < calls.length - 1;
        const result = await link.call(call, done);
        if (result.status === "sent" && !done.aborted) answered += 1;
        return result;
      }),
    );
    device.midway = false;
    // A value that an entity already had causes no event. Then only Home Assistant vouches for it.
    const vouched = answered === calls.length;
    if (link.snapshot)
      report(device, link.snapshot, { origin: "device", bridgeOnly: true, retained: !vouched });
    return outcome;
  }

  async stop(): Promise<void> {
    this.link?.stop();
  }
}
