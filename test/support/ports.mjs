import { once } from "node:events";
import { createServer } from "node:net";

/** Below the range that the kernel hands out, so that no client's socket takes it before its user binds. */
export async function freePort() {
  for (;;) {
    const port = 12_000 + Math.floor(Math.random() * 20_000);
    const server = createServer().listen(port, "127.0.0.1");
    const isFree = await once(server, "listening").then(
      () => true,
      () => false,
    );
    if (isFree) return new Promise((resolve) => server.close(() => resolve(port)));
  }
}
