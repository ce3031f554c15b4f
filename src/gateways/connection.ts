import { messageOf } from "../model/errors.js";

export interface ConnectionOptions {
  /** Where the daemon listens, such as `http://127.0.0.1:8470`. */
  url: string;
  token: string;
}

/** The daemon gave no verdict. With no `status`, it gave no answer at all. */
export class DaemonError extends Error {
  override readonly name = "DaemonError";

  constructor(
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }

  /** Whether the same call may succeed later. */
  get isPassing(): boolean {
    return this.status === undefined || this.status === 429 || this.status >= 500;
  }
}

/** Keeps any path of the address, under which a reverse proxy may serve the daemon. */
export function routeUrl(url: string, path: string): URL {
  return new URL(url.replace(/\/+$/, "") + path);
}

export const ANSWER_TIMEOUT_MS = 10_000;

/** Authorised HTTP calls to the daemon. Each throws a `DaemonError` for anything but a success. */
export class Connection {
  // Private at run time too, so that logging a client shows no token.
  readonly #options: ConnectionOptions;

  constructor(options: ConnectionOptions) {
    this.#options = options;
  }

  async open(path: string, init: Pick<RequestInit, "method" | "body" | "signal">): Promise<Response> {
    const { url, token } = this.#options;
    const headers = { authorization: `Bearer ${token.trim()}`, "content-type": "application/json" };
    const response = await fetch(routeUrl(url, path), { ...init, headers, redirect: "error" }).catch(
      unanswered,
    );
    if (response.ok) return response;
    const problem = (await response.json().catch(() => null)) as { detail?: string } | null;
    throw new DaemonError(
      `Hearthgate answered ${response.status}. ${problem?.detail ?? ""}`.trim(),
      response.status,
    );
  }

  async get<Answer>(path: string, signal: AbortSignal): Promise<Answer> {
    return read(await this.open(path, { signal }));
  }

  async post<Answer>(path: string, body: object): Promise<Answer> {
    const signal = AbortSignal.timeout(ANSWER_TIMEOUT_MS);
    return read(await this.open(path, { method: "POST", body: JSON.stringify(body), signal }));
  }
}

function read<Answer>(response: Response): Promise<Answer> {
  return response.json().catch(unanswered) as Promise<Answer>;
}

function unanswered(error: Error): never {
  // The message of a malformed call repeats its headers, and with them the token.
  const why = error.cause ? messageOf(error.cause) : error.name;
  throw new DaemonError(`Hearthgate did not answer (${why}).`);
}
