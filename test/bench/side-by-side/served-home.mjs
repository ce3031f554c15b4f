// A daemon on a home with a record, and calls to it over loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { systemClock } from "../../../dist/src/model/clock.js";
import { Access } from "../../../dist/src/server/access/access.js";
import { openStoredHome } from "../../../dist/src/wiring/stored-home.js";
import { freePort } from "../../support/ports.mjs";
import { temporaryFolder } from "../support.mjs";
import { keptCopy, writeRecord } from "./old-home.mjs";
import { hearthgate } from "./subjects.mjs";

const PAIRS = 20;

/** Resolves to the status and the answer's text. With `agent: false`, the connection is a new one. */
export function call(url, token, { method = "GET", body, agent, keepsText = true } = {}) {
  const headers = {
    authorization: `Bearer ${token}`,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  return new Promise((resolve, reject) => {
    request(url, { method, agent, headers }, (response) => {
      let text = "";
      if (keepsText) response.on("data", (chunk) => (text += chunk));
      response
        .resume()
        .on("error", reject)
        .on("end", () => resolve({ status: response.statusCode, text }));
    })
      .on("error", reject)
      .end(body);
  });
}

export class ServedHome {
  #tokens = 0;

  /** `endMs` lets a small home end where a large one that was kept does. */
  static async make(brokerUrl, { rows, meterDays, endMs }) {
    const [folder, port] = [temporaryFolder(), await freePort()];
    const words = hearthgate({ pairs: PAIRS, hasRoom: true, hasAgents: true })(folder, brokerUrl, port);
    const write = (data, atMs) => writeRecord(data, { rows, pairs: PAIRS, meterDays, endMs: atMs });
    if (endMs) write(join(folder, "data"), endMs);
    endMs ??= await keptCopy(`${rows}-rows`, join(folder, "data"), write);
    return Object.assign(new ServedHome(), { folder, words, endMs, url: `http://127.0.0.1:${port}` });
  }

  /** Each run has new tokens, whose allowances nothing has touched. */
  #newTokens() {
    const stored = openStoredHome(this.folder);
    const { tokens } = new Access({ ...stored, clock: systemClock });
    const [owner, agent] = ["owner", "agent"].map((role) =>
      tokens.create({ name: `${role}${this.#tokens}`, role }),
    );
    this.#tokens += 1;
    stored.close();
    return { owner, agent, nobody: "wrong" };
  }

  /** Gives `use` a daemon that has just started, and stops it afterwards. */
  async running(use) {
    const tokens = this.#newTokens();
    const daemon = spawn(process.execPath, this.words, { stdio: "ignore" });
    const exited = once(daemon, "exit");
    const isUp = () =>
      call(`${this.url}/healthz`, "", { agent: false }).then(
        ({ status }) => status === 200,
        () => false,
      );
    try {
      while (!(await isUp())) {
        if (daemon.exitCode !== null) throw new Error(`${this.words} exited.`);
        await setTimeout(50);
      }
      return await use({ url: this.url, tokens, pid: daemon.pid });
    } finally {
      daemon.kill();
      await exited;
    }
  }
}
