import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { tour } from "../../demo/tour.js";
import { DAY_MS } from "../../model/duration.js";
import { CallError } from "../../model/errors.js";
import { isLoopback } from "../../server/address.js";
import { silentLog } from "../../wiring/log.js";
import { terminalQrCode } from "../access/qr-code.js";
import { stopSignal } from "../home/run.js";
import type { ModelFlags } from "../model-flags.js";
import { chosenModel } from "../setup/chosen-model.js";
import { type Demo, startDemo } from "./demo-home.js";

export interface DemoFlags extends ModelFlags {
  port?: number;
  lan?: boolean;
  tour?: boolean;
}

function takeTour({ daemon }: Demo): Promise<void> {
  const { access, url } = daemon.services.server;
  const tokens = {
    owner: access.tokens.create({ name: "owner", role: "owner" }),
    agent: access.tokens.create({ name: "first", role: "agent" }),
    rogue: access.tokens.create({ name: "second", role: "agent" }),
  };
  return tour(url(), tokens, console.log);
}

function welcome({ daemon }: Demo, lan: boolean): void {
  const { access, url } = daemon.services.server;
  const linkFor = (name: string, address: string): string =>
    access.pairings.create({ name, role: "owner" }, address, { lifetimeMs: DAY_MS }).url;

  // Browsers allow passkeys on localhost, and not on an address.
  const link = linkFor("Visitor", `http://localhost:${new URL(url()).port}`);
  console.log(`\nThe simulated house is running. This link opens the app, signed in, once:\n\n  ${link}\n`);
  if (lan && isLoopback(url())) console.log("This machine is on no network, so no phone can join.\n");
  else if (lan) {
    const phoneLink = linkFor("Phone", url());
    console.log(`For a phone on the same network:\n\n${terminalQrCode(phoneLink)}\n  ${phoneLink}\n`);
  }
  console.log(`Someone is about to shower, and a rule will start the fan. Try undoing that.
Other commands reach this house with --home ${daemon.core.directory}
Ctrl-C stops it, and leaves nothing behind.\n`);
}

export async function runDemo({ port, lan = false, tour: touring, ...flags }: DemoFlags): Promise<void> {
  const { settings: model, keyVariable } = chosenModel(flags) ?? {};
  if (keyVariable && !process.env[keyVariable])
    throw new CallError("invalid", `Set ${keyVariable} to the model's key.`);
  const directory = mkdtempSync(join(tmpdir(), "hearthgate-demo-"));
  process.once("exit", () => rmSync(directory, { recursive: true, force: true }));
  const stopped = stopSignal();
  const demo = await startDemo(directory, {
    host: lan ? "0.0.0.0" : "127.0.0.1",
    model,
    ...(touring ? { port: port ?? 0, still: true, log: silentLog } : { port }),
  });
  try {
    if (touring) return await takeTour(demo);
    // SIGHUP is also what a closed terminal sends, so here it stops and does not reload.
    const hungUp = new Promise((resolve) => process.once("SIGHUP", resolve));
    welcome(demo, lan);
    demo.house.shower();
    await Promise.race([stopped, hungUp]);
  } finally {
    await demo.stop();
  }
}
