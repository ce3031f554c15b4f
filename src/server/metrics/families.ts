import type { Calls } from "../../model/api.js";
import type { Audit } from "../../model/audit.js";
import type { HomeView } from "../../model/device.js";
import type { DoorView } from "../../model/door.js";
import { SECOND_MS } from "../../model/duration.js";
import type { Traffic } from "../server.js";
import { CONTENT_TYPE, exposition, type Family, type Sample } from "./format.js";
import type { Tally } from "./tally.js";

const MICROSECONDS = 1e6;

export interface MetricParts {
  home: HomeView;
  view: DoorView;
  audit: Pick<Audit, "query">;
  tally: Tally;
  status(): Calls["daemon.status"]["result"];
  traffic(): Traffic;
}

type Describe = (name: string, help: string, value: number | boolean | Sample[]) => Family;

function familyOf(type: Family["type"]): Describe {
  return (name, help, value) => ({
    name,
    type,
    help,
    samples: Array.isArray(value) ? value : [[{}, value]],
  });
}

const gauge = familyOf("gauge");
const counter = familyOf("counter");
const histogram = familyOf("histogram");

function doorFamilies({ view, audit }: MetricParts): Family[] {
  const leases = view.leases();
  const distrusted = view.standings().filter(({ autonomous }) => !autonomous);
  return [
    gauge("hearthgate_kill_switch_engaged", "1 while the kill switch is engaged.", view.killSwitch().engaged),
    gauge("hearthgate_agents_paused", "1 while the agents are paused.", view.agentPause().paused),
    gauge("hearthgate_clock_behind", "1 while the clock is behind the audit log.", view.clock().behind),
    gauge("hearthgate_approvals_waiting", "Cards that wait for a person.", view.approvals().length),
    gauge("hearthgate_holds", "Properties that a person holds.", view.holds().length),
    gauge("hearthgate_leases", "Properties under a lease.", leases.length),
    gauge(
      "hearthgate_leases_owed",
      "Ended leases whose return is not confirmed.",
      leases.filter(({ owed }) => owed).length,
    ),
    gauge("hearthgate_rehearsals", "Action types that rehearse.", view.rehearsals().length),
    gauge("hearthgate_agents_distrusted", "Agents that have lost their autonomy.", distrusted.length),
    counter(
      "hearthgate_audit_rows_total",
      "Rows ever written to the audit log.",
      audit.query({ limit: 1 })[0]?.sequence ?? 0,
    ),
  ];
}

function eventFamilies({ tally: { results, notices, confirmations } }: MetricParts): Family[] {
  return [
    counter(
      "hearthgate_results_total",
      "Results that requests have had. A proposal that is then approved has two.",
      [...results.values()].map(({ labels, count }) => [labels, count]),
    ),
    counter(
      "hearthgate_notices_total",
      "Notices raised, repeats included.",
      [...notices].map(([event, count]) => [{ event }, count]),
    ),
    histogram("hearthgate_confirmation_seconds", "From a decision to the device's confirmation.", [
      ...confirmations.buckets.map(
        ({ seconds, count }): Sample => [{ le: String(seconds) }, count, "_bucket"],
      ),
      [{ le: "+Inf" }, confirmations.count, "_bucket"],
      [{}, confirmations.seconds, "_sum"],
      [{}, confirmations.count, "_count"],
    ]),
  ];
}

function deviceFamilies({ home }: MetricParts): Family[] {
  const devices = home.devices();
  // A last known value would draw as a flat line, where a gap is the truth.
  const values = devices
    .filter(({ available }) => available)
    .flatMap(({ id, state }) =>
      Object.entries(state).flatMap(([property, value]): Sample[] =>
        typeof value === "string" ? [] : [[{ device: id, property }, value]],
      ),
    );
  return [
    gauge(
      "hearthgate_device_available",
      "1 while the device is available.",
      devices.map(({ id, kind, available }) => [{ device: id, kind }, available]),
    ),
    gauge("hearthgate_device_value", "The numbers and booleans that available devices report.", values),
  ];
}

function daemonFamilies({ status, traffic }: MetricParts): Family[] {
  const { version, started_at, fault } = status();
  const { connections, sockets, refusals } = traffic();
  const { user, system } = process.cpuUsage();
  return [
    gauge("hearthgate_build_info", "Always 1.", [[{ version }, 1]]),
    gauge("hearthgate_healthy", "1 while requests can be taken.", fault === undefined),
    gauge("hearthgate_connections", "Open connections, sockets included.", connections),
    gauge("hearthgate_sockets", "Open WebSockets.", sockets),
    counter(
      "hearthgate_refusals_total",
      "Calls turned away for their token, role or rate.",
      Object.entries(refusals).map(([fault, count]) => [{ fault }, count]),
    ),
    counter("process_cpu_seconds_total", "User and system processor time.", (user + system) / MICROSECONDS),
    gauge("process_resident_memory_bytes", "Resident memory.", process.memoryUsage.rss()),
    gauge(
      "process_start_time_seconds",
      "When the daemon started, since 1970.",
      Math.round(Date.parse(started_at) / SECOND_MS),
    ),
  ];
}

export function scrape(parts: MetricParts): Response {
  const families = [doorFamilies, eventFamilies, deviceFamilies, daemonFamilies].flatMap((of) => of(parts));
  return new Response(exposition(families), { headers: { "content-type": CONTENT_TYPE } });
}
