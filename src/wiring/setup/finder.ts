import { isoTime } from "../../model/clock.js";
import { CallError } from "../../model/errors.js";
import { hashSecret } from "../../model/secret.js";
import type { DeviceChoice, DeviceSearch } from "../../model/setup.js";
import { printable } from "../../model/words/printable.js";
import { addressesOf, type Findings, type FoundDevice, searchAll } from "../discovery.js";
import { type Candidate, nameCandidates } from "../naming.js";
import type { Core } from "../service.js";
import type { Settings } from "../settings.js";
import { announceSetup } from "./editor.js";

const NOWHERE =
  "This home has no MQTT broker and no Home Assistant to ask. Name one in its config, on the home server.";

function keyOf({ entry }: FoundDevice): string {
  return hashSecret(JSON.stringify([entry.kind, addressesOf(entry)])).slice(0, 16);
}

/** Keeps the last search from run to run. A caller picks from it by key, and so never supplies an address. */
export class DeviceFinder {
  private last?: Findings & { atMs: number };
  private running?: Promise<void>;

  constructor(private readonly core: () => Core) {}

  get isSearching(): boolean {
    return this.running !== undefined;
  }

  /** A call during a search joins it. */
  search(mdns: boolean | undefined): Promise<void> {
    const core = this.core();
    this.running ??= searchAll(core, { mdns, freshBroker: false })
      .then((findings) => {
        this.last = { ...(findings ?? { found: [], faults: [NOWHERE] }), atMs: core.clock.now() };
      })
      .finally(() => {
        this.running = undefined;
        announceSetup(this.core());
      });
    announceSetup(core);
    return this.running;
  }

  results(settings: Settings): DeviceSearch | undefined {
    if (!this.last) return undefined;
    const { atMs, found, faults } = this.last;
    return {
      at: isoTime(atMs),
      devices: nameCandidates(this.usable(), settings).map((one) => {
        const { name, model, configured, entry } = one;
        return {
          key: keyOf(one),
          name,
          model,
          kind: entry.kind,
          connector: entry.connector,
          added: configured,
        };
      }),
      unusable: found
        .filter((one) => "unusable" in one)
        .map(({ name, model, unusable }) => ({
          name: printable(name),
          model: printable(model),
          why: unusable,
        })),
      faults: faults.map(this.core().scrub),
    };
  }

  /** Those that the config does not have yet, with ids from the names that were chosen. */
  pick(choices: readonly DeviceChoice[], settings: Settings): Candidate[] {
    const byKey = new Map(this.usable().map((one) => [keyOf(one), one]));
    const chosen = [...new Map(choices.map(({ key, name }) => [key, name]))].map(([key, name]) => {
      const one = byKey.get(key);
      if (!one) throw new CallError("not_found", "Nothing was added. Search for the devices again.");
      return { ...one, name: name ?? one.name };
    });
    return nameCandidates(chosen, settings).filter(({ configured }) => !configured);
  }

  private usable(): FoundDevice[] {
    return this.last?.found.filter((one) => "entry" in one) ?? [];
  }
}
