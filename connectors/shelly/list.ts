import type { Clock } from "../../src/model/clock.js";
import { parseJson } from "../../src/model/json.js";
import { type FoundDevice, listenFor } from "../found.js";
import { read } from "../http/client.js";
import { dig, plainText } from "../payload.js";
import { namesIn } from "../reading.js";
import { identify } from "./api.js";
import { readGen1 } from "./gen1.js";
import { readGen2, statusOfComponents } from "./gen2-status.js";
import type { ShellyDevice } from "./settings.js";

const LISTEN_MS = 3000;
const ANSWER_WITHIN_MS = 5000;
const OUTPUT_KINDS = ["plug", "light", "cover", "thermostat"] as const;
const CHANNELS = [0, 1, 2, 3, 200, 201, 202, 203, 204];

interface Output {
  kind: ShellyDevice["kind"];
  channel?: number;
}

async function statusOf(host: string, isGen1: boolean, signal: AbortSignal): Promise<unknown> {
  const get = async (path: string): Promise<unknown> =>
    parseJson(await read({ url: `http://${host}${path}` }, signal));
  if (isGen1) return get("/status");
  // Older firmware has no such call, and no valves either.
  const valves = await get("/rpc/Shelly.GetComponents?dynamic_only=true").catch(() => undefined);
  return Object.assign(statusOfComponents(valves), await get("/rpc/Shelly.GetStatus"));
}

function outputsIn(status: unknown, readStatus: typeof readGen1): Output[] {
  const having = (kind: Output["kind"]): Output[] =>
    CHANNELS.filter((channel) => {
      const { report } = readStatus(status, kind, channel);
      return kind === "sensor"
        ? Object.keys(report.state).length > 0
        : namesIn(report).some((name) => ["on", "position", "setpoint"].includes(name));
    }).map((channel) => ({ kind, ...(channel > 0 && { channel }) }));
  // A Wall Display's thermostat drives its relay, and would fight whoever else switched it.
  const outputs = dig(status, "thermostat:0") ? having("thermostat") : OUTPUT_KINDS.flatMap(having);
  return outputs.length > 0 ? outputs : having("sensor");
}

/** One entry for each output of the Shelly at a host. One behind a password is taken for a single plug. */
export async function entriesAt(host: string, signal: AbortSignal): Promise<FoundDevice[]> {
  const identity = await identify(host, signal);
  const isGen1 = !("gen" in identity);
  const locked = Boolean(identity.auth ?? identity.auth_en);
  const outputs: Output[] = locked
    ? [{ kind: "plug" }]
    : outputsIn(await statusOf(host, isGen1, signal), isGen1 ? readGen1 : readGen2);
  const name = plainText(identity.name ?? identity.id) || host;
  const model = `Shelly ${plainText(identity.app ?? identity.type)}${locked ? ", which needs its password" : ""}`;
  return outputs.map(({ kind, channel }, index) => ({
    name: outputs.length > 1 ? `${name} ${index + 1}` : name,
    model,
    entry: {
      kind,
      connector: "shelly",
      host,
      ...(channel !== undefined && { channel }),
      ...((kind === "cover" || kind === "thermostat") && { timeout: "90s" }),
    },
  }));
}

/** Asks the local network by mDNS, and then each Shelly that answered. */
export async function listShelly(clock: Clock): Promise<FoundDevice[]> {
  const { Bonjour } = await import("bonjour-service");
  let fault: unknown;
  const bonjour = new Bonjour({}, (error: unknown) => {
    fault = error;
  });
  const hosts = new Set<string>();
  // Gen1 announces only its web server, under a name that starts with "shelly".
  for (const type of ["shelly", "http"]) {
    bonjour.find({ type }, ({ name, port, referer }) => {
      // The address that the answer came from, and not one that it names.
      if (referer && (type === "shelly" || /^shelly/i.test(name)))
        hosts.add(port === 80 ? referer.address : `${referer.address}:${port}`);
    });
  }
  await listenFor(clock, LISTEN_MS);
  bonjour.destroy();
  if (fault && hosts.size === 0) throw fault;

  const asking = new AbortController();
  const cancel = clock.after(ANSWER_WITHIN_MS, () => asking.abort());
  const found = await Promise.all([...hosts].map((host) => entriesAt(host, asking.signal).catch(() => [])));
  cancel();
  return found.flat();
}
