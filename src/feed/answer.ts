import { z } from "zod";
import { MINUTE_MS } from "../model/duration.js";
import { isRecord, own } from "../model/json.js";

export const LARGEST_ANSWER_BYTES = 2 ** 21;
const TIMEOUT_MS = MINUTE_MS / 2;

/** A service has asked not to be called before this time. */
export class RateLimited extends Error {
  constructor(
    readonly retryAtMs: number | undefined,
    message = "it has had too many calls",
  ) {
    super(message);
  }
}

/** A service has answered with an error. */
export class Refused extends Error {
  constructor(readonly status: number) {
    super(`it answered with status ${status}`);
  }
}

export interface Call {
  nowMs: number;
  stop: AbortSignal;
}

/** A service's JSON, or undefined for an empty answer. An error never holds the address, which may hold a key. */
export async function fetchJson(
  url: string,
  { nowMs, stop }: Call,
  init: RequestInit = {},
): Promise<unknown> {
  const response = await fetch(url, {
    ...init,
    headers: { accept: "application/json", "user-agent": "Hearthgate", ...init.headers },
    signal: AbortSignal.any([stop, AbortSignal.timeout(TIMEOUT_MS)]),
  }).catch(() => {
    throw new Error("it cannot be reached");
  });
  const text = await readText(response);
  if (response.status === 429) throw new RateLimited(retryTime(response, text, nowMs));
  if (!response.ok) throw new Refused(response.status);
  return text ? parseJson(text) : undefined;
}

export async function readText({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > LARGEST_ANSWER_BYTES) throw new Error("its answer is over 2 MiB");
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error("its answer is not JSON");
  }
}

/** `Retry-After` is seconds or a date. Forecast.Solar puts its time in the body. */
export function retryTime({ headers }: Response, body: string, nowMs: number): number | undefined {
  const given = /"retry-at"\s*:\s*"([^"]+)"/.exec(body)?.[1] ?? headers.get("retry-after") ?? "";
  return (/^\d+$/.test(given) ? nowMs + Number(given) * 1000 : Date.parse(given)) || undefined;
}

/** Checks an answer's shape. The error names the key and none of the text, since notices and the agent repeat it. */
export function shaped<Shape extends z.ZodType>(shape: Shape, answer: unknown): z.output<Shape> {
  const parsed = shape.safeParse(answer);
  if (parsed.success) return parsed.data;
  throw new Error(`its answer has no usable ${parsed.error.issues[0]?.path.join(".") || "content"}`);
}

/** A dotted path into an answer. With none, the answer itself. */
export function dig(answer: unknown, path = ""): unknown {
  const step = (value: unknown, key: string): unknown =>
    isRecord(value) || Array.isArray(value) ? own(value as Record<string, unknown>, key) : undefined;
  return path.split(".").filter(Boolean).reduce(step, answer);
}

/** Past any real energy or irradiance, and far from where sums overflow. */
export const quantity = z.number().min(-1e7).max(1e7);

/** An object whose keys the service chooses. A fault names the whole, since its keys are outside text too. */
export function byAnyKey<Item>(item: z.ZodType<Item>): z.ZodType<Record<string, Item>> {
  const record = z.record(z.string(), item);
  return z.custom<Record<string, Item>>((value) => record.safeParse(value).success);
}

/** An ISO time with an offset, as milliseconds. */
export const instant = z.iso.datetime({ offset: true }).transform((text) => Date.parse(text));
