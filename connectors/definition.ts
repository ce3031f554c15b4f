import type { z } from "zod";
import type { ModeEffects } from "../src/model/battery-flow.js";
import type { KeyPath } from "../src/model/problem.js";
import type { Driver, DriverContext, Table } from "./driver.js";
import type { Find, FoundDevice } from "./found.js";
import type { BrokerLink } from "./mqtt/link.js";

export interface Search extends Pick<DriverContext, "clock" | "rows"> {
  mdns?: boolean;
  baseTopic?: string;
}

/** All that the rest of Hearthgate knows of a connector. It imports its vendor's code only when that is used. */
export interface Definition<Device, Config> {
  /** A device's keys in the config, with the name of the connector and the kinds that it drives. */
  device: z.ZodType<Device>;
  load(): Promise<{
    createDriver(device: Device, context: DriverContext, config: Config): Driver | Promise<Driver>;
  }>;
  /** The keys that say which device an entry means, and their defaults. A hash of them is stored, so never change them. */
  address: Record<string, unknown>;
  /** The key that stands in for the first of `address`. */
  alias?: string;
  /** Where a device is made of parts that are found one by one, their addresses. */
  parts?(entry: FoundDevice["entry"]): unknown[];
  /** What `doctor` advises if a device is silent. */
  advice: string;
  onBroker?: boolean;
  /** The topics that command a device: whole ones, or a start and a test of the rest. */
  commandTopics?(device: Device): (string | [start: string, test: (rest: string) => boolean])[];
  /** Whether a lease ends without the daemon. A driver may take that back, as for old firmware. */
  failsSafe?(device: Device): boolean;
  /** What a battery really does in its modes, where that is not what their names say. */
  modeEffects?(device: Device): ModeEffects;
  /** For a battery that only a person may force until it has passed a trial: all that the pass depends on. */
  trialTerms?(device: Device): object | undefined;
  tables?: Table<unknown>[];
  /** What is wrong across the config's sections, as a key and a sentence. `ids` are this connector's devices. */
  problems?(config: Config, ids: string[]): Iterable<[KeyPath, string]>;
  /** Undefined if it has nowhere to look. */
  find?(search: Search, config: Config, deadline: AbortSignal): Promise<Find[]> | undefined;
  findOnBroker?(search: Search, link: BrokerLink): Promise<Find[]>;
  /** The server that all its devices are behind. `greet` says what `doctor` found there, or throws. */
  server?: {
    section: string;
    advice: string;
    greet(config: Config, deadline: AbortSignal): Promise<string>;
    deviceFaults(config: Config, devices: [string, Device][], deadline: AbortSignal): Promise<DeviceFault[]>;
  };
}

export type DeviceFault = { device: string; fault: string; advice: string };

/** `sections` are its own top-level keys in the config. Its functions get them as `config`. */
export function defineConnector<
  Schema extends z.ZodObject,
  Sections extends z.ZodRawShape = Record<never, never>,
>(
  definition: Definition<z.infer<Schema>, z.infer<z.ZodObject<Sections>> & { mqtt?: object }> & {
    device: Schema;
    sections?: Sections;
  },
): typeof definition {
  return definition;
}
