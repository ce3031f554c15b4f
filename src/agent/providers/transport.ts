import { readText, retryTime } from "../../feed/answer.js";
import { type Clock, waitAtMost } from "../../model/clock.js";
import { MINUTE_MS, SECOND_MS } from "../../model/time-units.js";
import { durationWords } from "../../model/words/names.js";

const MAX_TRIES = 6;
const LONGEST_WAIT_MS = MINUTE_MS;
/** Too many requests, unavailable, and Anthropic's overloaded. */
const BUSY = [429, 503, 529];

/** How long an endpoint asks to be left alone. Google says it in the body. */
function askedWaitMs(response: Response, body: string, nowMs: number): number | undefined {
  const exactMs = Number.parseFloat(response.headers.get("retry-after-ms") ?? "");
  if (exactMs >= 0) return exactMs;
  const seconds = /"retryDelay"\s*:\s*"(\d+(?:\.\d+)?)s"/.exec(body)?.[1];
  if (seconds) return Number(seconds) * SECOND_MS;
  const atMs = retryTime(response, "", nowMs);
  return atMs && atMs - nowMs;
}

/** The wait before the next try, if another is worth making. */
function nextWaitMs(response: Response, body: string, tries: number, nowMs: number): number | undefined {
  if (!BUSY.includes(response.status)) return response.status >= 500 && tries === 1 ? 0 : undefined;
  // An empty account is also a 429, and no wait mends it.
  if (tries === MAX_TRIES || body.includes("insufficient_quota")) return undefined;
  const waitMs = askedWaitMs(response, body, nowMs) ?? SECOND_MS * 2 ** (tries - 1);
  if (waitMs <= LONGEST_WAIT_MS) return waitMs;
  throw new Error(`Its endpoint is busy, and asks for a wait of ${durationWords(waitMs)}`);
}

/** A `fetch` that waits for a busy endpoint, and reads no answer without end. The caller's signal is its deadline. */
export function patientFetch(clock: Clock): typeof fetch {
  return async (url, init) => {
    // A redirect would carry the key to another host.
    const send = (): Promise<Response> => fetch(url, { ...init, redirect: "manual" });
    for (let tries = 1; ; tries++) {
      // A connection that was kept open may have been closed meanwhile.
      const response = await send().catch(send);
      const body = await readText(response);
      const waitMs = nextWaitMs(response, body, tries, clock.now());
      if (waitMs === undefined) return new Response(body || null, response);
      init?.signal?.throwIfAborted();
      if (waitMs > 0) await waitAtMost(clock, waitMs, new Promise(() => {}), init?.signal ?? undefined);
    }
  };
}
