import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { scratchFolder, writeInto } from "./house.js";
import { freePort } from "./ports.mjs";

export { freePort };

/** The built program. `npm test` builds it first. */
export const PROGRAM = fileURLToPath(new URL("../../dist/src/cli/main.js", import.meta.url));

export function hearthgate(words: string[], environment: Record<string, string> = {}, timeout = 50_000) {
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    const options = { env: { ...process.env, ...environment }, maxBuffer: 2 ** 28, timeout };
    const child = execFile(process.execPath, [PROGRAM, ...words], options, (error, stdout, stderr) =>
      resolve({ code: error ? Number(error.code ?? -1) : 0, stdout, stderr }),
    );
    child.stdin?.end();
  });
}

/** A home in a scratch folder, with the built daemon and its commands as processes. */
export class ProcessHome {
  readonly directory = scratchFolder();
  readonly url: string;
  /** What the daemon has written to stderr and stdout. */
  log = "";
  daemon: ChildProcess | undefined;

  constructor(readonly port: number) {
    this.url = `http://127.0.0.1:${port}`;
    onTestFinished(async () => {
      await this.stop("SIGKILL");
    });
  }

  write(name: string, content: unknown) {
    writeInto(this.directory, name, content);
  }

  cli(...words: string[]) {
    return hearthgate([...words, "--home", this.directory]);
  }

  async token(role = "owner", name = role) {
    const { code, stdout, stderr } = await this.cli("token", "create", name, "--role", role);
    if (code !== 0) throw new Error(stderr);
    return stdout.trim();
  }

  /** Calls a route, and gives its status and JSON. */
  async call(token: string, method: string, path: string, body?: unknown) {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    const response = await fetch(this.url + path, { method, headers, body: JSON.stringify(body) });
    return { status: response.status, body: JSON.parse((await response.text()) || "null") };
  }

  async start(environment: Record<string, string> = {}) {
    const daemon = spawn(process.execPath, [PROGRAM, "run", "--home", this.directory], {
      env: { ...process.env, ...environment },
    });
    this.daemon = daemon;
    for (const stream of [daemon.stdout, daemon.stderr]) {
      stream.on("data", (text) => {
        this.log += text;
      });
    }
    const isUp = () =>
      fetch(`${this.url}/healthz`).then(
        ({ ok }) => ok,
        () => false,
      );
    await expect.poll(async () => daemon.exitCode !== null || (await isUp()), { timeout: 40_000 }).toBe(true);
    if (daemon.exitCode !== null) throw new Error(`The daemon exited:\n${this.log}`);
    return this;
  }

  /** Gives the exit code. */
  async stop(signal: NodeJS.Signals = "SIGTERM") {
    const { daemon } = this;
    if (daemon && daemon.exitCode === null && daemon.signalCode === null) {
      daemon.kill(signal);
      await once(daemon, "exit");
    }
    return daemon?.exitCode;
  }
}

/** `config` is added to a time zone and a free port. `files` are the rest of the home, by path. */
export async function processHome(config: Record<string, unknown> = {}, files: Record<string, unknown> = {}) {
  const home = new ProcessHome(await freePort());
  const http = { host: "127.0.0.1", port: home.port, ...(config.http as object) };
  home.write("config/hearthgate.yaml", { timezone: "Europe/Berlin", ...config, http });
  for (const [name, content] of Object.entries(files)) home.write(name, content);
  return home;
}
