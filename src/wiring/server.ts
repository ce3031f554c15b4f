import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { HOUSEHOLD, type OpenCommand } from "../model/access.js";
import { type Calls, CLOSE_RELOADING } from "../model/api.js";
import { noRooms } from "../model/climate.js";
import { isoTime } from "../model/clock.js";
import type { Command, Endpoint } from "../model/command.js";
import { messageOf } from "../model/errors.js";
import type { LoadedFile } from "../model/problem.js";
import { Access } from "../server/access/access.js";
import { appUrl, passkeyOrigin } from "../server/address.js";
import { readCertificate } from "../server/certificate.js";
import { passkeyCommands, redeemCommand, tokenCommands } from "../server/commands/access.js";
import { actionCommands } from "../server/commands/actions.js";
import { allowanceCommands } from "../server/commands/allowances.js";
import { homeCommands } from "../server/commands/home.js";
import {
  approvalCommands,
  cautionCommands,
  claimCommands,
  switchCommands,
} from "../server/commands/oversight.js";
import { Entrance } from "../server/entrance.js";
import { Tally } from "../server/metrics/tally.js";
import { announceOutsideChanges } from "../server/outside-changes.js";
import { Server, type Traffic } from "../server/server.js";
import type { ServerSettings } from "../server/settings.js";
import type { CallTable } from "../server/transport.js";
import type { Core, Service } from "./service.js";
import { currencyOf, type Settings } from "./settings.js";

export interface ServerService extends Service {
  /** Tokens and pairings, for `demo` and for tests. */
  access: Access;
  table: CallTable;
  /** Where a person opens the app. With `http.port: 0`, ask after the start. */
  url(): string;
  port(): number;
  /** Ends a handover. Until then the sockets stay open, so that their calls get their answers. */
  leave(): void;
}

export interface OpenService extends Service {
  openCommands?: readonly OpenCommand[];
}

export function serverProblems(config: LoadedFile<Settings>, directory: string): string[] {
  try {
    if (config.content.tls) readCertificate(directory, config.content.tls);
    return [];
  } catch (error) {
    return [config.problem(["tls"], messageOf(error))];
  }
}

type Status = () => Calls["daemon.status"]["result"];

function metricsEndpoint(
  { home, view, audit, events, clock }: Core,
  status: Status,
  traffic: () => Traffic,
): Endpoint {
  const parts = { home, view, audit, status, traffic, tally: new Tally(events, clock) };
  return {
    path: "/metrics",
    roles: HOUSEHOLD,
    handle: async () => (await import("../server/metrics/families.js")).scrape(parts),
  };
}

function ownCommands(
  core: Core,
  access: Access,
  listening: () => ServerSettings,
  status: Status,
  services: readonly Service[],
): Command[] {
  const { view, controls, home, history, audit, clock, settings } = core;
  const door = { view, controls };
  const { timezone, temperature_unit } = settings;
  const { public_url } = settings.http;
  return [
    ...homeCommands({
      home,
      history,
      view,
      clock,
      status,
      climate: () => services.find((service) => service.climate)?.climate?.() ?? noRooms(settings.climate),
      channels: () => services.flatMap((service) => service.channels?.() ?? []),
      factorsOf: (caller) => access.factorsOf(caller),
      about: () => ({
        timezone,
        temperature_unit,
        currency: currencyOf(settings),
        public_url,
        passkey_origin: passkeyOrigin(listening()),
      }),
    }),
    ...actionCommands({ ...door, audit, bind: (source) => core.bind(source) }),
    ...approvalCommands(door, access),
    ...switchCommands(door),
    ...claimCommands(door),
    ...cautionCommands(door),
    ...allowanceCommands(door),
    ...tokenCommands(access, () => appUrl(listening()), controls.endRevoked),
    ...passkeyCommands(access, view),
  ];
}

export function wireServer(
  core: Core,
  services: readonly OpenService[],
  { entrance = new Entrance(core), fileReport }: { entrance?: Entrance; fileReport?: () => string[] } = {},
): ServerService {
  const { keyValues, audit, clock, log, events } = core;
  const { http, tls } = core.settings;
  const port = (): number => entrance.port ?? http.port;
  const listening = (): ServerSettings => ({ http: { ...http, port: port() }, tls });
  const access = new Access({ keyValues, audit, clock }, () => passkeyOrigin(listening()));
  announceOutsideChanges(audit, events);
  const require = createRequire(import.meta.url);
  const manifest = require.resolve("hearthgate/package.json");
  const url = (): string => appUrl(listening());
  const startedMs = clock.monotonic();
  const status: Status = () => ({
    version: (require(manifest) as { version: string }).version,
    url: url(),
    // Counted back from now, since the clock of a Pi is often wrong as it starts.
    started_at: isoTime(clock.now() - (clock.monotonic() - startedMs)),
    fault: core.fault(),
    files: fileReport?.().map(core.scrub) ?? [],
  });
  const table: CallTable = {
    commands: [
      ...ownCommands(core, access, listening, status, services),
      ...services.flatMap((service) => service.commands ?? []),
    ],
    openCommands: [redeemCommand(access), ...services.flatMap((service) => service.openCommands ?? [])],
    endpoints: [
      metricsEndpoint(core, status, () => server.traffic()),
      ...services.flatMap((service) => service.endpoints ?? []),
    ],
  };
  const server: Server = new Server({
    table,
    identify: access.tokens.identify,
    accessMark: () => JSON.stringify(access.list()),
    settings: http,
    entrance,
    appDirectory: join(dirname(manifest), "dist", "ui"),
    fault: () => core.fault(),
    events,
    clock,
    log,
  });
  return {
    access,
    table,
    url,
    port,
    async start() {
      await entrance.open(core.settings);
      server.start();
      // Until now the shell could not reach the daemon, and wrote to the database instead.
      core.controls.endRevoked();
      log.info(`The app and the API are at ${url()}`);
    },
    handOver: () => entrance.serve(undefined),
    leave: () => server.stop(CLOSE_RELOADING),
    stop() {
      server.stop();
      entrance.close();
    },
  };
}
