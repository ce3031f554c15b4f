import type { Page, WebSocketRoute } from "playwright-core";
import { CLOSE_RELOADING } from "../../../src/model/api.js";

/** Stands between a phone and its daemon, from the page's next load on, so that a test can spoil the link. */
export async function lineOf(phone: Page) {
  const open = new Set<WebSocketRoute>();
  let isBack: Promise<void> | undefined;
  const line = {
    /** What gets lost in silence: what the phone sends, or what the daemon does. */
    loses: undefined as "sent" | "received" | undefined,
    isCut: false,
    async cut() {
      line.isCut = true;
      await Promise.all([...open].map((socket) => socket.close()));
      open.clear();
      await phone.getByRole("alert").filter({ hasText: "Out of date" }).waitFor();
    },
    /** As the daemon does for a new config. The next socket stays unanswered until `back` resolves. */
    async reload(back: Promise<void>) {
      isBack = back;
      await Promise.all([...open].map((socket) => socket.close({ code: CLOSE_RELOADING })));
      open.clear();
    },
    async mend() {
      Object.assign(line, { isCut: false, loses: undefined });
      await phone.evaluate(() => dispatchEvent(new Event("online")));
      await phone.getByRole("alert").filter({ hasText: "Out of date" }).waitFor({ state: "detached" });
    },
  };
  await phone.routeWebSocket(/\/v1\/ws$/, (socket) => {
    if (line.isCut) return socket.close();
    const daemon = socket.connectToServer();
    socket.onMessage(async (message) => {
      await isBack;
      if (line.loses !== "sent") daemon.send(message);
    });
    daemon.onMessage((message) => line.loses === "received" || socket.send(message));
    open.add(socket);
  });
  return line;
}
