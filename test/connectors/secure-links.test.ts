import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:https";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { openBroker } from "../../connectors/mqtt/link.js";
import { silentLog } from "../../src/wiring/log.js";
import { writeInto } from "../support/house.js";
import { freePort } from "../support/process.js";
import { env, lacks } from "../support/programs.mjs";
import { connect, connected } from "./bench.js";
import { SECRET } from "./conformance.js";
import { listen } from "./fakes/network.js";

const missing = ["mosquitto", "mosquitto_passwd", "openssl"].some((name) => lacks(name));

describe.skipIf(missing)("with certificates", () => {
  let directory: string;
  const run = (program: string, words: string) =>
    execFileSync(program, words.split(" "), { cwd: directory, env, stdio: "pipe" });

  beforeAll(() => {
    directory = mkdtempSync(join(tmpdir(), "hearthgate-tls-"));
    const names = { server: "IP:127.0.0.1", client: "DNS:hearthgate", elsewhere: "DNS:broker.example" };
    for (const [name, alias] of Object.entries(names)) {
      const key = `-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key`;
      run(
        "openssl",
        `req -x509 ${key} -out ${name}.crt -days 2 -subj /CN=${name} -addext subjectAltName=${alias}`,
      );
    }
    const signer = "-CA elsewhere.crt -CAkey elsewhere.key";
    run(
      "openssl",
      `req -x509 -newkey rsa:2048 -nodes -keyout signed.key -out signed.crt -subj /CN=signed ${signer}`,
    );
    run("mosquitto_passwd", `-c -b passwords hearthgate ${SECRET}`);
  });
  afterAll(() => rmSync(directory, { recursive: true }));

  /** A real Mosquitto behind TLS and a password. */
  async function mosquitto({ certificate = "server", lines = [] as string[] } = {}) {
    const port = await freePort();
    const config = [
      `user ${userInfo().username}`,
      "password_file passwords",
      `listener ${port} 127.0.0.1`,
      `certfile ${certificate}.crt`,
      `keyfile ${certificate}.key`,
      ...lines,
    ];
    writeInto(directory, "mosquitto.conf", `${config.join("\n")}\n`);
    const start = async () => {
      const child = spawn("mosquitto", ["-c", "mosquitto.conf"], { cwd: directory, env });
      const exited = once(child, "exit");
      const kill = async () => {
        child.kill("SIGKILL");
        await exited;
      };
      onTestFinished(kill);
      let said = "";
      child.stderr.on("data", (text) => {
        said += text;
      });
      await expect.poll(() => said).toMatch(/mosquitto version .* running/);
      return kill;
    };
    const login = {
      url: `mqtts://127.0.0.1:${port}`,
      username: "hearthgate",
      password: SECRET,
      ca_file: "server.crt",
    };
    return { login, start, kill: await start() };
  }

  /** A plug that obeys, and reports at each connect. */
  function plugOn(login: Parameters<typeof openBroker>[0]) {
    const link = openBroker(login, { directory, log: silentLog });
    onTestFinished(() => link.close());
    const commands: string[] = [];
    link.subscribe("plug/set", (text) => {
      commands.push(text);
      link.publish("plug", text);
    });
    link.watch({ up: () => link.publish("plug", '{"on":false}', { retain: true }) });
    return commands;
  }

  const homeWith = (mqtt: object) => ({
    mqtt,
    devices: { subject: { kind: "plug", connector: "mqtt", state_topic: "plug", command_topic: "plug/set" } },
  });

  test("a command crosses Mosquitto by TLS, a password and a client certificate, and none is kept over its crash", async () => {
    const broker = await mosquitto({ lines: ["cafile client.crt", "require_certificate true"] });
    const login = { ...broker.login, cert_file: "client.crt", key_file: "client.key" };
    const commands = plugOn(login);
    const bench = await connected(homeWith(login), { directory });
    const send = (on: boolean) => bench.connector.send("subject", { params: { on } }, AbortSignal.abort());

    await broker.kill();
    await bench.until(() => !bench.available);
    expect(await send(false)).toMatchObject({ status: "not_sent" });
    await broker.start();
    await bench.until(() => bench.available);
    expect(await send(true)).toEqual({ status: "sent" });
    await bench.until(() => bench.state.on);
    expect(commands).toEqual(['{"on":true}']);
    expect(bench.logs.map(({ msg }) => msg)).toEqual([
      expect.stringContaining("is away"),
      expect.stringContaining("is back"),
    ]);
  });

  test("a pinned certificate is trusted, whatever host it names", async () => {
    const { login } = await mosquitto({ certificate: "elsewhere" });
    const pinned = { ...login, ca_file: undefined, pinned_file: "elsewhere.crt" };
    plugOn(pinned);
    expect((await connected(homeWith(pinned), { directory })).state).toEqual({ on: false });
  });

  test.each([
    [
      "another certificate than the pinned one",
      {},
      { ca_file: undefined, pinned_file: "elsewhere.crt" },
      /self.signed/,
    ],
    [
      "a certificate that the pinned one has only signed",
      { certificate: "signed" },
      { ca_file: undefined, pinned_file: "elsewhere.crt" },
      /not the pinned one/,
    ],
    ["a wrong password", {}, { password: `${SECRET}-not` }, /Not authorized/i],
    ["a certificate that nothing vouches for", {}, { ca_file: undefined }, /self.signed/],
    [
      "a certificate for another host",
      { certificate: "elsewhere" },
      { ca_file: "elsewhere.crt" },
      /does not match/,
    ],
  ])("%s keeps the link down, and is named once", async (_name, broker, mistake, cause) => {
    const { login } = await mosquitto(broker);
    const bench = await connect(homeWith({ ...login, ...mistake }), { directory });
    await bench.until(() => bench.warnings().length > 0);
    await bench.pass(10_000);
    expect(bench.logs).toMatchObject([{ msg: expect.stringMatching(cause) }]);
    expect(JSON.stringify(bench.logs)).not.toContain(SECRET);
  });

  test("an HTTPS device is read only if its certificate is trusted", async () => {
    const [cert, key] = ["server.crt", "server.key"].map((name) => readFileSync(join(directory, name)));
    const { host } = await listen(
      createServer({ cert, key }, (_request, response) => response.end('{"on":true}')),
    );
    const subject = { kind: "plug", connector: "http", state_url: `https://${host}/` };
    const wary = await connect({ devices: { subject } });
    await wary.until(() => wary.warnings().length > 0);
    expect([wary.available, wary.warnings()]).toEqual([false, [expect.stringContaining("SELF_SIGNED")]]);
    const trusting = await connected(
      { devices: { subject: { ...subject, ca_file: "server.crt" } } },
      { directory },
    );
    expect(trusting.state).toEqual({ on: true });
  });
});
