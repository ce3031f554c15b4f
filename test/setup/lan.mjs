// A network with one Shelly on it, for as long as a command runs. It belongs in a network namespace of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { networkInterfaces } from "node:os";
import { Bonjour } from "bonjour-service";

if (Object.keys(networkInterfaces()).some((name) => name !== "lo"))
  throw new Error("This is a real network.");

const ANSWERS = {
  "/shelly": { gen: 2, id: "shellyplusplugs-aabbcc", name: "Dryer", app: "PlusPlugS", auth_en: false },
  "/rpc/Shelly.GetStatus": { "switch:0": { id: 0, output: false } },
};
const server = createServer(({ url }, response) => {
  console.error(`asked ${url}`);
  response.writeHead(url in ANSWERS ? 200 : 404).end(JSON.stringify(ANSWERS[url]));
});
await once(server.listen(80, "127.0.0.1"), "listening");
const service = new Bonjour().publish({
  name: "shellyplusplugs-aabbcc",
  type: "shelly",
  port: 80,
  probe: false,
});
await once(service, "up");

const [code] = await once(spawn(process.execPath, process.argv.slice(2), { stdio: "inherit" }), "exit");
process.exit(code);
