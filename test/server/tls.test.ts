import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { get } from "node:https";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withDaemon } from "../../src/cli/local-client.js";
import { healthy } from "../../src/cli/shell/healthy.js";
import { HOUR_MS } from "../../src/model/duration.js";
import { printed } from "../setup/terminal.js";
import { scratchFolder } from "../support/house.js";
import { lacks } from "../support/programs.mjs";
import { openSocket } from "./clients.js";
import { servedHouse } from "./served-house.js";

const config = { tls: { cert_file: "config/cert.pem", key_file: "config/key.pem" } };
const noOpenssl = lacks("openssl");

function selfSigned() {
  const cwd = scratchFolder();
  const words =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", words.split(" "), { cwd, stdio: "ignore" });
  const read = (name: string) => readFileSync(join(cwd, name), "utf8");
  return { "config/cert.pem": read("cert"), "config/key.pem": read("key") };
}

async function health(url: string, trusted: ReturnType<typeof selfSigned>) {
  const [response] = await once(
    get(`${url}/healthz`, { ca: trusted["config/cert.pem"], agent: false }),
    "response",
  );
  return response.resume().statusCode;
}

test.skipIf(noOpenssl)(
  "with tls, routes and sockets are encrypted, plain HTTP gets nothing, and the shell still gets in",
  async () => {
    const files = selfSigned();
    const house = await servedHouse({ config, files });
    const url = house.url().replace("http", "https");
    expect(await health(url, files)).toBe(200);
    await expect(house.owner.get("/v1/devices")).rejects.toThrow("fetch failed");
    const phone = await openSocket(url, house.owner.token, { ca: files["config/cert.pem"], origin: url });
    expect(await phone.call("daemon.status")).toMatchObject({ url });
    const output = printed();
    await healthy(house.inner.directory);
    expect(output).toEqual({ out: '{"status":"ok"}\n', err: "" });
    await withDaemon(house.inner.directory, (daemon) => daemon.call("kill.engage", {}));
    await phone.hears("kill.changed", { engaged: true });
  },
);

test.skipIf(noOpenssl)("a renewed certificate is taken up, and a half-written renewal is not", async () => {
  const [first, second] = [selfSigned(), selfSigned()];
  const { inner: house, ...served } = await servedHouse({ config, files: first });
  const url = served.url().replace("http", "https");
  house.write("config/cert.pem", second["config/cert.pem"]);
  await house.advance(HOUR_MS);
  expect(await health(url, first)).toBe(200);
  expect(house.logged).toContainEqual({
    level: "warn",
    text: expect.stringMatching("earlier certificate stays"),
  });
  house.write("config/key.pem", second["config/key.pem"]);
  await house.advance(HOUR_MS);
  expect(await health(url, second)).toBe(200);
});

test.each([{}, { "config/cert.pem": "not PEM", "config/key.pem": "not PEM" }])(
  "files that are missing or no certificate are a config error with its place",
  (files) =>
    expect(servedHouse({ config, files })).rejects.toThrow(
      /^config\/hearthgate\.yaml:\d+:\d+: tls cannot be used/,
    ),
);
