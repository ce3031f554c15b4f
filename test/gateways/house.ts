import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { parse } from "yaml";
import type { Role } from "../../src/model/source.js";
import { type AgentService, wireAgent } from "../../src/wiring/agent.js";
import { wireGateways } from "../../src/wiring/gateways.js";
import { wirePlanner } from "../../src/wiring/planner.js";
import { wireRules } from "../../src/wiring/rules.js";
import { type ServerService, wireServer } from "../../src/wiring/server.js";
import { type HouseOptions, OWNER, TestHouse } from "../support/house.js";
import { freePort } from "../support/process.js";

export const EXAMPLES = fileURLToPath(new URL("../../docs/examples/gateways", import.meta.url));

/** One of the manual's files as data, with its addresses and paths replaced by the test's. */
export function example(name: string, replacements: Record<string, string> = {}, folder = EXAMPLES) {
  let text = readFileSync(join(folder, name), "utf8");
  for (const [written, replacement] of Object.entries(replacements)) {
    expect(text).toContain(written);
    text = text.replaceAll(written, replacement);
  }
  return parse(text);
}

/** A test house that serves HTTP on loopback, at the same port after a restart. */
class GatewayHouse extends TestHouse {
  readonly url: string;
  private readonly tokens = new Map<string, string>();
  private readonly wired: { server?: ServerService };

  constructor(options: HouseOptions, port: number) {
    const wired: { server?: ServerService } = {};
    super({
      ...options,
      config: { ...options.config, http: { port } },
      async wire(core, files) {
        const planner = await wirePlanner(core);
        const rules = wireRules(core, files.rules, { planner, agent: () => agent });
        const agent: AgentService = wireAgent(core, { rules, planner });
        const gateways = wireGateways(core, { agent });
        wired.server = wireServer(core, [gateways]);
        return [{ handlers: rules.handlers }, agent, gateways, wired.server];
      },
    });
    this.wired = wired;
    this.url = `http://127.0.0.1:${port}`;
  }

  /** A caller with a token of its own. */
  as(role: Role, name: string = role) {
    const { url } = this;
    const token =
      this.tokens.get(name) ?? (this.wired.server as ServerService).access.tokens.create({ name, role });
    this.tokens.set(name, token);
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    const call = (method: string, path: string, body?: unknown) =>
      fetch(url + path, { method, headers, body: JSON.stringify(body) });
    const json = async (response: Promise<Response>) => JSON.parse(await (await response).text());
    return {
      url,
      token,
      fetch: call,
      get: (path: string) => json(call("GET", path)),
      post: (path: string, body?: unknown) => json(call("POST", path, body)),
    };
  }

  /** Oldest first. */
  outcomes(action: string) {
    return this.view
      .activity({ action })
      .map(({ outcome }) => outcome)
      .reverse();
  }

  /** The oldest waiting card, once there is one. */
  async card() {
    await expect.poll(() => this.view.approvals()).not.toEqual([]);
    return this.view.approvals()[0] as ReturnType<typeof this.view.approvals>[number];
  }

  /** The call that a tap in the app makes. */
  async approve() {
    return this.as("owner").post(`/v1/approvals/${(await this.card()).id}/approve`);
  }

  async reject() {
    return this.as("owner").post(`/v1/approvals/${(await this.card()).id}/reject`);
  }

  engage() {
    return this.controls.engage(OWNER);
  }
}

export async function gatewayHouse(options: HouseOptions = {}) {
  return new GatewayHouse(options, await freePort()).start();
}
