import { definitionOf, linkOf } from "../../../../connectors/settings.js";
import { declareDevices } from "../../../home/devices.js";
import { sortReport } from "../../../home/reports.js";
import type { Device } from "../../../model/device.js";
import { formatDuration } from "../../../model/duration.js";
import { type Hearing, hearDevices, type Surroundings } from "../../../wiring/discovery.js";
import type { Settings } from "../../../wiring/settings.js";
import type { Finding, Verdict } from "./finding.js";

type Declared = Settings["devices"][string];

interface Circumstances {
  /** The devices as the daemon has them, if one runs. */
  running: Device[] | undefined;
  /** The config's keys for the links that are down. */
  brokenLinks: string[];
  waitMs: number;
}

function reports(state: object): string {
  const values = Object.entries(state).map(([name, value]) => `${name} ${value}`);
  if (values.length === 0) return "It can be reached, and has reported nothing yet.";
  return `It reports ${values.join(", ").slice(0, 200)}.`;
}

function untried(id: string): Verdict {
  const found = "It has not passed its trial, so only a person can force it.";
  return { level: "warning", found, mend: `Run "hearthgate doctor --try ${id}".` };
}

function judge(subject: Device, device: Declared, heard: Hearing | undefined, known: Circumstances): Verdict {
  const { running, waitMs } = known;
  if (!heard) return { level: "fault", found: `It is behind ${linkOf(device)}, which is down.` };
  if (!heard.state) {
    const found = heard.trouble ?? `It said nothing within ${formatDuration(waitMs)}.`;
    return { level: "fault", found, mend: definitionOf(device).advice };
  }
  const { values, invalidProperties } = sortReport(subject, heard.state);
  if (invalidProperties.length > 0) {
    const found = `What it reports as ${invalidProperties.join(", ")} is not a value that a ${device.kind} can have.`;
    return { level: "fault", found, mend: "Correct its mapping: see docs/devices.md." };
  }
  if (!running) return { level: "ok", found: reports(values) };
  if (running.find(({ id }) => id === subject.id)?.stale) {
    const found = "It has been silent for longer than its stale_after.";
    return { level: "fault", found, mend: "Check its power or its batteries." };
  }
  const mend = "Reload the daemon: send it SIGHUP, or run systemctl reload hearthgate.";
  return { level: "warning", found: "It answers, but the daemon does not have it.", mend };
}

/** The daemon's word is taken for those that it has. The others are listened to here, to learn what is wrong. */
export async function checkDevices(around: Surroundings, known: Circumstances): Promise<Finding[]> {
  const declared = Object.entries(around.settings.devices);
  if (declared.length === 0) {
    return [
      { level: "warning", subject: "devices", found: "There are none.", mend: 'Run "hearthgate discover".' },
    ];
  }
  const well = new Map(
    known.running?.filter(({ available }) => available).map(({ id, state }) => [id, state]),
  );
  const doubtful = declared.filter(
    ([id, device]) => !well.has(id) && !known.brokenLinks.includes(linkOf(device) ?? ""),
  );
  const hearings = await hearDevices(around, Object.fromEntries(doubtful), known.waitMs);
  return declareDevices(around.settings).flatMap((subject) => {
    const [device, state] = [around.settings.devices[subject.id], well.get(subject.id)];
    if (!device) return [];
    const verdict: Verdict = state
      ? { level: "ok", found: reports(state) }
      : judge(subject, device, hearings.get(subject.id), known);
    const isUntried = known.running?.find(({ id }) => id === subject.id)?.untried;
    return [verdict, ...(isUntried ? [untried(subject.id)] : [])].map((one) => ({
      subject: `devices.${subject.id}`,
      ...one,
    }));
  });
}
