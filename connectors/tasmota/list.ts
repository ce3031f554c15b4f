import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Clock } from "../../src/model/clock.js";
import { parseJson } from "../../src/model/json.js";
import { type FoundDevice, listenFor } from "../found.js";
import type { BrokerLink } from "../mqtt/link.js";
import { dig } from "../payload.js";
import { TASMOTA_DEFAULTS, tasmotaDevice } from "./settings.js";

const LISTEN_MS = 1500;

const announcement = z.object({
  dn: z.string(),
  fn: z.array(z.string().nullable()),
  hn: z.string(),
  mac: z.string(),
  md: z.string(),
  t: z.string(),
  ft: z.string(),
  tp: z.tuple([z.string(), z.string(), z.string()]),
  state: z.tuple([z.string(), z.string()], z.string()),
  onln: z.string(),
  ofln: z.string(),
  rl: z.array(z.number()).max(32),
});

const KINDS_BY_CODE = [undefined, "plug", "light", "cover"] as const;

interface Output {
  kind: FoundDevice["entry"]["kind"];
  channel: number;
}

function outputsOf(codes: readonly number[]): Output[] {
  let shutterRelays = 0;
  const outputs = codes.flatMap((code, index): Output[] => {
    const kind = KINDS_BY_CODE[code];
    if (kind !== "cover") return kind ? [{ kind, channel: index + 1 }] : [];
    // A shutter takes two relays, and is counted by itself.
    shutterRelays += 1;
    return shutterRelays % 2 === 1 ? [{ kind, channel: (shutterRelays + 1) / 2 }] : [];
  });
  return outputs.length > 0 ? outputs : [{ kind: "sensor", channel: 1 }];
}

/** The entries for one device's retained `tasmota/discovery/MAC/config`. */
function entriesOf(text: string): FoundDevice[] {
  const said = announcement.safeParse(parseJson(text)).data;
  if (!said) return [];
  const [command, status, telemetry] = said.tp;
  const changed = Object.entries({
    full_topic: said.ft.replaceAll("%hostname%", said.hn).replaceAll("%id%", said.mac.slice(-6)),
    prefixes: { command, status, telemetry },
    words: { on: said.state[1], off: said.state[0], online: said.onln, offline: said.ofln },
  }).filter(([key, value]) => !isDeepStrictEqual(value, dig(TASMOTA_DEFAULTS, key)));

  const outputs = outputsOf(said.rl);
  return outputs
    .map(({ kind, channel }) => ({
      name: outputs.length > 1 ? said.fn[channel - 1] || `${said.dn} ${channel}` : said.fn[0] || said.dn,
      model: said.md,
      entry: {
        kind,
        connector: "tasmota",
        topic: said.t,
        ...Object.fromEntries(changed),
        ...(channel > 1 && { channel }),
        ...(kind === "cover" && { timeout: "90s" }),
      },
    }))
    .filter(({ entry }) => tasmotaDevice.safeParse(entry).success);
}

/** The devices that have announced themselves on the broker. Nothing is published. */
export async function listTasmota(link: BrokerLink, clock: Clock): Promise<FoundDevice[]> {
  const byTopic = new Map<string, FoundDevice[]>();
  const unsubscribe = link.subscribe("tasmota/discovery/+/config", (text, { topic }) =>
    byTopic.set(topic, entriesOf(text)),
  );
  await listenFor(clock, LISTEN_MS);
  unsubscribe();
  return [...byTopic.values()].flat();
}
