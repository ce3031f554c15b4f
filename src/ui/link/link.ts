import type {
  CLOSE_RELOADING,
  CLOSE_UNAUTHORIZED,
  Method,
  Notifications,
  ParamsOf,
  ResultOf,
  Snapshot,
} from "../../model/api.js";
import { homeNowMs, setHomeTime } from "../state/home-clock.js";
import { applyNews, houseStore } from "../state/house.js";
import { signOut, token } from "../state/session.js";
import { Store } from "../state/store.js";
import { Socket } from "./socket.js";

// Keeps one socket open to the daemon, and the house's state in step with it.

const UNAUTHORIZED: typeof CLOSE_UNAUTHORIZED = 4401;
const RELOADING: typeof CLOSE_RELOADING = 1012;
/** A daemon that reloads its config is back in a moment. For so long the screens carry on, and calls wait. */
const RELOAD_GRACE_MS = 5000;
const HEARTBEAT_MS = 10_000;
const ANSWER_WITHIN_MS = 4000;
const CONNECT_WITHIN_MS = 15_000;
/** A burst of news leads to one read. */
const GATHER_MS = 200;
const RETRY_MS = { first: 250, longest: 5000 };
/** A tap that is held up on its way for longer than this is refused when it arrives. */
const TAP_LIFE_MS = 10_000;

export type LinkState = { status: "connecting" | "live" } | { status: "lost"; heardAtMs: number };

export const link = new Store<LinkState>({ status: "connecting" });
/** Counts the times that the link has caught up. News from before each may have been missed. */
export const catchUps = new Store(0);

const listeners = new Set<(method: string, news: unknown) => void>();
let socket: Socket | undefined;
let timer: ReturnType<typeof setTimeout> | undefined;
let isGathering = false;
let retryMs = RETRY_MS.first;
let heardAtMs = 0;
let grace: { over: Promise<void>; end(): void } | undefined;

/** Sent now or never, but for the moment of a reload. */
export async function call<Name extends Method>(
  method: Name,
  params: ParamsOf<Name>,
): Promise<ResultOf<Name>> {
  const deadline = new Date(homeNowMs() + TAP_LIFE_MS).toISOString();
  if (grace) await grace.over;
  if (!socket || link.value.status !== "live")
    throw new Error("Your home is out of reach, so nothing was sent.");
  return socket.call(method, params, deadline);
}

export function onNews<Name extends keyof Notifications>(
  name: Name,
  listener: (news: Notifications[Name]) => void,
): () => void {
  const filtered = (method: string, news: unknown): void => {
    if (method === name) listener(news as Notifications[Name]);
  };
  listeners.add(filtered);
  return () => listeners.delete(filtered);
}

export async function readHouse(): Promise<void> {
  const snapshot = await socket?.call("home.snapshot", {});
  if (!snapshot) return;
  setHomeTime(snapshot.clock.now);
  houseStore.set(snapshot);
}

/** A card's budget and reasons, and an agent's standing, change with no news of their own, and also with time. */
function readOversightSoon(): void {
  if (isGathering) return;
  isGathering = true;
  setTimeout(() => {
    isGathering = false;
    const merge = (part: Partial<Snapshot>): void =>
      houseStore.set(houseStore.value && { ...houseStore.value, ...part });
    // If one fails, the next heartbeat asks again.
    if (houseStore.value?.approvals.length) call("approval.list", {}).then(merge, () => {});
    if (houseStore.value?.standings.length) call("standing.list", {}).then(merge, () => {});
  }, GATHER_MS);
}

export function startLink(): void {
  for (const name of ["action.updated", "kill.changed", "claims.changed"] as const)
    onNews(name, readOversightSoon);
  onNews("snapshot.stale", () => void readHouse().catch(() => socket?.close()));
  onNews("clock.changed", ({ now }) => setHomeTime(now));
  token.subscribe(() => {
    socket?.close();
    link.set({ status: "connecting" });
    grace?.end();
    houseStore.set(undefined);
    connect();
  });
  // A sleeping phone's socket dies without a word, and its monotonic timer stands still.
  document.addEventListener("visibilitychange", () => document.hidden || wake());
  addEventListener("online", wake);
  addEventListener("offline", wake);
  connect();
}

function wake(): void {
  if (link.value.status === "live" && !grace) beat();
  else if (!socket) connect();
}

/** At any time the link waits for one thing: an answer, the next heartbeat, or the next try. */
function after(delayMs: number, step: () => void): void {
  clearTimeout(timer);
  timer = setTimeout(step, delayMs);
}

function connect(): void {
  clearTimeout(timer);
  const secret = token.value;
  if (!secret) return;
  const opening: Socket = new Socket({
    // If this fails, the daemon closes the socket with a code that says why, or the wait below runs out.
    opened: () => void catchUp(opening, secret).catch(() => {}),
    heard,
    closed,
  });
  socket = opening;
  after(CONNECT_WITHIN_MS, () => opening.close());
}

async function catchUp(opened: Socket, secret: string): Promise<void> {
  await opened.call("auth", { token: secret });
  await readHouse();
  retryMs = RETRY_MS.first;
  if (!grace) link.set({ status: "live" });
  grace?.end();
  catchUps.set(catchUps.value + 1);
  rest();
}

function rest(): void {
  heardAtMs = homeNowMs();
  after(HEARTBEAT_MS, beat);
}

function beat(): void {
  const asked = socket;
  after(ANSWER_WITHIN_MS, () => asked?.close());
  asked?.call("clock.get", {}).then(
    ({ now }) => {
      setHomeTime(now);
      readOversightSoon();
      rest();
    },
    () => asked.close(),
  );
}

function heard(name: string, news: unknown): void {
  // To the screens, a change that is on its way is a row like any other.
  const method = name === "action.started" ? "action.updated" : name;
  if (link.value.status === "live") heardAtMs = homeNowMs();
  applyNews(method, news);
  for (const listener of listeners) listener(method, news);
}

function beginGrace(): void {
  let resolve = (): void => {};
  const over = new Promise<void>((given) => {
    resolve = given;
  });
  const limit = setTimeout(() => {
    link.set({ status: "lost", heardAtMs });
    end();
  }, RELOAD_GRACE_MS);
  function end(): void {
    clearTimeout(limit);
    grace = undefined;
    resolve();
  }
  grace = { over, end };
}

function closed(code?: number): void {
  socket = undefined;
  const isReload = code === RELOADING && link.value.status === "live" && !grace;
  if (isReload) beginGrace();
  if (!grace) link.set({ status: "lost", heardAtMs });
  after(isReload ? 0 : retryMs, connect);
  retryMs = Math.min(retryMs * 2, RETRY_MS.longest);
  if (code === UNAUTHORIZED) signOut("This phone is no longer paired. Ask an owner for a new code.");
}
