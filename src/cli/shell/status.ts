import type { Activity } from "../../model/action.js";
import type { Calls, Snapshot } from "../../model/api.js";
import type { KillState, Lease } from "../../model/oversight.js";
import type { RuleStatus } from "../../model/rules.js";
import { actionWords } from "../../model/words/names.js";
import type { PeopleWords } from "../../model/words/people.js";
import { REASONS } from "../../model/words/verdicts.js";
import { type DaemonClient, NoAnswerError, withDaemon } from "../local-client.js";
import { table } from "../plain-text.js";
import { undoableChanges, wordsOf } from "./changes.js";
import { channelLine, NO_CHANNEL } from "./channels.js";

const LINES_A_SECTION = 10;
const ID_LENGTH = 8;

type Report = Omit<Snapshot, "me" | "controls" | "activity"> & {
  daemon: Calls["daemon.status"]["result"];
  rules: RuleStatus[];
  undoable: Activity[];
};
type Sections = Record<string, readonly string[]>;
type ShowTime = (time: string) => string;

async function gather(client: DaemonClient): Promise<Report> {
  const [daemon, { me: _me, controls: _controls, activity: _activity, ...snapshot }, { rules }] =
    await Promise.all([
      client.call("daemon.status", {}),
      client.call("home.snapshot", {}),
      client.call<{ rules: RuleStatus[] }>("rules.list", {}),
    ]);
  return { daemon, ...snapshot, rules, undoable: await undoableChanges(client, snapshot.kill_switch) };
}

function switchLine({ engaged, by, reason, since }: KillState, at?: ShowTime): string {
  if (!engaged) return "off";
  return `ENGAGED by ${by}${at && since ? ` since ${at(since)}` : ""}${reason ? `: ${reason}` : ""}`;
}

function leaseLine(
  { device, property, value, returns_to, source, until, standing, owed, displaced }: Lease,
  words: PeopleWords,
): string {
  const say = (one: unknown): string => words.values(device, { [property]: one });
  const back = returns_to === undefined ? "as it is" : say(returns_to);
  const next = displaced ? `${say(displaced.value)} again for ${words.source(displaced.source)}` : back;
  const span = standing ? "while its condition holds" : `until ${words.time(until)}`;
  const end = owed ? `is over, and ${back} is NOT CONFIRMED` : `${span}, then ${next}`;
  return `${words.state(device, { [property]: value })} by ${words.source(source)} ${end}`;
}

function sectionsOf(report: Report): Sections {
  const { daemon, clock, devices, agent_pause: pause } = report;
  const words = wordsOf(report);
  const at: ShowTime = (time) => words.time(time);
  const until = (time: string | undefined): string => (time ? ` until ${at(time)}` : "");
  const away = devices.filter(({ available }) => !available);
  const [notices = [], heartbeat = []] = ["notices", "heartbeat"].map((kind) =>
    report.channels.filter((channel) => channel.kind === kind).map((channel) => channelLine(channel, at)),
  );
  return {
    Daemon: [`version ${daemon.version} at ${daemon.url}, running since ${at(daemon.started_at)}`],
    Fault: daemon.fault ? [daemon.fault] : [],
    Files: daemon.files ?? [],
    Notices: notices.length > 0 ? notices : [NO_CHANNEL],
    Heartbeat: heartbeat,
    Clock: clock.behind ? ["is behind the audit log, so schedules wait"] : [],
    "Kill switch": [switchLine(report.kill_switch, at)],
    Agents: pause.paused ? [`are paused by ${pause.by}`] : [],
    Devices: [`${devices.length - away.length} of ${devices.length} available`],
    Unavailable: away.map(({ id, stale }) => words.device(id) + (stale ? ", silent for too long" : "")),
    Waiting: report.approvals.map(
      (card) =>
        `${words.fullRequest(card)} by ${words.source(card.source)}${until(card.expires_at)}. ${card.reasons.map((reason) => REASONS[reason]).join(" ")}`,
    ),
    Leases: report.leases.map((lease) => leaseLine(lease, words)),
    Holds: report.holds.map(
      (hold) =>
        `${words.device(hold.device)}: ${words.property(hold.device, hold.property)} by ${hold.by ?? "a hand at the device"}${until(hold.until)}`,
    ),
    Paused: report.rules.flatMap(({ id, paused }) => (paused ? `${id}: ${paused.reason}` : [])),
    Rehearsing: report.rehearsals.map((rehearsal) => actionWords(rehearsal.action) + until(rehearsal.until)),
    "Must ask": report.standings
      .filter(({ autonomous }) => !autonomous)
      .map((standing) => words.source(standing.source) + until(standing.until)),
    Undoable: report.undoable.map((change) => {
      const doubt = change.outcome === "executed" ? "" : ", NOT CONFIRMED";
      return `${change.id.slice(-ID_LENGTH)} ${at(change.at)} ${words.fullRequest(change)} by ${words.source(change.source)}${doubt}`;
    }),
  };
}

function print(sections: Sections): void {
  const rows = Object.entries(sections).flatMap(([title, lines]) => {
    const more = lines.length > LINES_A_SECTION ? [`and ${lines.length - LINES_A_SECTION} more`] : [];
    return [...lines.slice(0, LINES_A_SECTION), ...more].map((line, index) => [
      index === 0 ? title : "",
      line,
    ]);
  });
  console.log(table(rows));
}

async function printStored(home: string, problem: string, json: boolean): Promise<void> {
  const stored = (await import("./stored-switch.js")).readStoredState(home);
  if (json) console.log(JSON.stringify({ running: false, problem, ...stored }));
  else
    print({
      Daemon: [problem],
      "Kill switch": [switchLine(stored.kill_switch)],
      "Left running": stored.left_running,
    });
}

/** It ends well only if the daemon answers and can take requests. */
export async function status(home: string, json: boolean): Promise<void> {
  try {
    const report = await withDaemon(home, gather);
    if (json) console.log(JSON.stringify({ running: true, ...report }));
    else print(sectionsOf(report));
    if (report.daemon.fault) process.exitCode = 1;
  } catch (error) {
    if (!(error instanceof NoAnswerError)) throw error;
    await printStored(home, error.message, json);
    process.exitCode = 1;
  }
}
