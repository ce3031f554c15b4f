import { URI } from "otpauth";
import type { BrowserContextOptions } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { type Daemon, startDaemon } from "../../../src/daemon.js";
import type { ActionRequest, RequestContext } from "../../../src/model/action.js";
import { systemClock } from "../../../src/model/clock.js";
import type { Role } from "../../../src/model/source.js";
import { silentLog } from "../../../src/wiring/log.js";
import {
  type DeviceSpec,
  plugPolicy,
  scratchFolder,
  thermostatPolicy,
  writeInto,
} from "../../support/house.js";
import { freePort } from "../../support/process.js";
import { newPhone } from "./browser.js";
import { LAN_NAME } from "./chromium.mjs";
import { startPeers } from "./peers.mjs";

interface HomeOptions {
  devices?: Record<string, DeviceSpec>;
  actions?: object;
  config?: object;
  files?: Record<string, unknown>;
  /** The whole home, in place of the usual one. */
  instead?(port: number): Record<string, string>;
  /** What the daemon's clock says at its start. */
  startMs?: number;
}

const DEVICES: Record<string, DeviceSpec> = {
  living_room: { kind: "thermostat", state: { setpoint: 19, mode: "heat", temperature: 18.5 } },
  heater: { kind: "plug", state: { on: false } },
};

/** For a device or a model to wait on, until the test lets it answer. */
export function heldBack() {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  return { released, release };
}

/** A whole daemon in this process, with HTTP devices, a scripted model, and phones to pair with it. */
export async function appHome(options: HomeOptions = {}) {
  const specs = Object.entries({ ...DEVICES, ...options.devices });
  const peers = await startPeers(Object.fromEntries(specs.map(([id, { state }]) => [id, { ...state }])));
  const devices = specs.map(([id, { state: _, ...settings }]) => {
    const command = settings.kind === "sensor" ? {} : { command_url: `${peers.url}/${id}/set` };
    return [
      id,
      { connector: "http", state_url: `${peers.url}/${id}`, ...command, timeout: "30s", ...settings },
    ];
  });
  const directory = scratchFolder();
  const port = await freePort();
  const url = `http://localhost:${port}`;
  const files = options.instead?.(port) ?? {
    "config/hearthgate.yaml": {
      timezone: "Europe/Berlin",
      notify: [{ ntfy: `${peers.url}/ntfy/home`, events: ["action"] }],
      http: { port, public_url: url, allowed_hosts: [LAN_NAME] },
      devices: Object.fromEntries(devices),
      agent: { model: peers.model },
      ...options.config,
    },
    "policies/all.yaml": {
      actions: { "thermostat.set": thermostatPolicy, "plug.set": plugPolicy, ...options.actions },
    },
    ...options.files,
  };
  for (const [name, content] of Object.entries(files)) writeInto(directory, name, content);

  const home = {
    url,
    directory,
    peers,
    daemon: undefined as unknown as Daemon,

    async start(startMs?: number) {
      const aheadMs = startMs === undefined ? 0 : startMs - Date.now();
      const clock = { ...systemClock, now: () => Date.now() + aheadMs };
      home.daemon = await startDaemon({ directory, clock, log: silentLog });
      await expect.poll(() => home.daemon.core.home.devices().every(({ available }) => available)).toBe(true);
    },

    rule(request: ActionRequest, context?: RequestContext) {
      return home.daemon.core.bind({ kind: "rule", name: "evening" }).submit(request, context);
    },

    pairingLink(name = "Anna", role: Role = "owner", address = url) {
      return home.daemon.services.server.access.pairings.create({ name, role }, address).url;
    },

    async phone(name = "Anna", role: Role = "owner", phoneOptions?: BrowserContextOptions) {
      const page = await newPhone(phoneOptions);
      await page.goto(home.pairingLink(name, role));
      await page.getByRole("heading", { level: 1, name: "Home", exact: true }).waitFor();
      return page;
    },

    /** Enrols a person for one-time codes, and gives their authenticator. */
    async authenticator(name: string) {
      return URI.parse(await home.daemon.services.server.access.enrolCodes(name));
    },
  };
  onTestFinished(async () => {
    await home.daemon?.stop();
    peers.stop();
  });
  await home.start(options.startMs);
  return home;
}
