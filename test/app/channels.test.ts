import { once } from "node:events";
import { createServer, request } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { receiver } from "../notify/receiver.js";
import { freePort } from "../support/process.js";
import { needsChromium, newPhone } from "./support/browser.js";
import { appHome } from "./support/home.js";

needsChromium();

/** A reverse proxy that serves a port under `/heat/`, and notes each path outside that. */
async function proxyTo(port: number) {
  const strays: string[] = [];
  const inner = (path = "") => {
    // The browser asks for an icon by itself when it shows JSON.
    if (!path.startsWith("/heat/") && path !== "/favicon.ico") strays.push(path);
    return path.slice("/heat".length);
  };
  const server = createServer((incoming, outgoing) => {
    const { method, headers, url } = incoming;
    const passed = request({ host: "127.0.0.1", port, method, headers, path: inner(url) }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.headers)),
    );
    incoming.pipe(passed.on("error", () => outgoing.destroy()));
  });
  server.on("upgrade", ({ url, headers }, socket) => {
    const lines = Object.entries({ ...headers, host: `127.0.0.1:${port}` }).map(
      ([name, value]) => `${name}: ${value}\r\n`,
    );
    const daemon = connect(port, "127.0.0.1").on("error", () => socket.destroy());
    daemon.write(`GET ${inner(url)} HTTP/1.1\r\n${lines.join("")}\r\n`);
    socket
      .on("error", () => daemon.destroy())
      .pipe(daemon)
      .pipe(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://localhost:${(server.address() as AddressInfo).port}/heat`, strays };
}

test("under a path, the app pairs, shows a channel that refuses, and clears that with a test", async () => {
  const [hook, port] = [await receiver(401), await freePort()];
  const proxy = await proxyTo(port);
  const home = await appHome({
    config: { notify: [{ webhook: hook.url }], http: { port, public_url: `${proxy.url}/` } },
  });
  const phone = await newPhone();
  const description = await phone.goto(`${proxy.url}/openapi.json`);
  expect(await description?.json()).toMatchObject({ servers: [{ url: proxy.url }] });
  await phone.evaluate(async () => {
    await (await caches.open("an older app")).put("./", new Response(""));
    await (await caches.open("a neighbour")).put("/photos/", new Response(""));
  });
  await phone.goto(home.pairingLink("Anna", "owner", home.daemon.services.server.url()));
  await phone.getByRole("heading", { level: 1, name: "Home", exact: true }).waitFor();

  home.daemon.core.notify({ event: "message", title: "Home", message: "Hello" });
  await phone.getByRole("link", { name: "Notices are not arriving" }).click();
  await phone.getByText(/Nothing has got through since .*: it answered 401/).waitFor();
  hook.status = 200;
  await phone.getByRole("button", { name: "Send a test" }).click();
  await phone.getByText("It took the test").waitFor();
  await expect
    .poll(() => phone.evaluate(() => caches.keys()))
    .toEqual(["a neighbour", expect.stringContaining("assets/")]);
  expect([phone.url(), proxy.strays]).toEqual([`${proxy.url}/#/settings`, []]);
});
