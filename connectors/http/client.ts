import { request as httpRequest, type IncomingMessage } from "node:http";
import type { SendOutcome } from "../../src/model/connector.js";
import { SENT } from "../driver.js";
import { MAX_PAYLOAD_BYTES } from "../payload.js";

export interface Call {
  url: string;
  method?: string;
  headers?: Record<string, string>;
  /** Text is sent as it is, and anything else as JSON. */
  body?: unknown;
  ca?: Buffer;
  maxBytes?: number;
}

export interface Answer {
  status: number;
  /** Empty if it was longer than the limit. */
  text: string;
}

/** A call that got no answer. Its message never holds the URL, which may hold a password. */
class NoAnswer extends Error {
  constructor(
    message: string,
    readonly connected: boolean,
  ) {
    super(message);
  }
}

export function basicAuthorization(username: string, password: string): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
}

async function readAnswer(response: IncomingMessage, maxBytes: number): Promise<Answer> {
  const status = response.statusCode ?? 0;
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > maxBytes) return { status, text: "" };
    chunks.push(chunk);
  }
  return { status, text: new TextDecoder().decode(Buffer.concat(chunks)) };
}

/**
 * One request on a connection of its own, with no retry and no redirect. Unlike `fetch`, this knows whether
 * the connection ever stood, which is the difference between `failed` and `unconfirmed`.
 */
export async function call(
  { url, method = "GET", headers, body, ca, maxBytes = MAX_PAYLOAD_BYTES }: Call,
  signal: AbortSignal,
): Promise<Answer> {
  const secure = /^https:/i.test(url);
  const request = secure ? (await import("node:https")).request : httpRequest;
  const plain = typeof body === "string";
  const type = body === undefined ? {} : { "content-type": plain ? "text/plain" : "application/json" };
  let connected = false;
  try {
    signal.throwIfAborted();
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request(url, { method, headers: { ...type, ...headers }, ca, signal, agent: false }, resolve)
        .on("error", reject)
        .on("socket", (socket) =>
          socket.once(secure ? "secureConnect" : "connect", () => {
            connected = true;
          }),
        )
        .end(plain ? body : JSON.stringify(body));
    });
    return await readAnswer(response, maxBytes);
  } catch (error) {
    const { code = "an unknown fault" } = error as NodeJS.ErrnoException;
    throw new NoAnswer(
      signal.aborted ? "it did not answer in time" : `the connection failed with ${code}`,
      connected,
    );
  }
}

function complaintAbout(status: number): string | undefined {
  if (status >= 200 && status < 300) return undefined;
  return `it answered HTTP ${status}${status === 401 || status === 403 ? ", so check its password or token" : ""}`;
}

/** The body of a good answer. Anything else throws. */
export async function read(request: Call, signal: AbortSignal): Promise<string> {
  const { status, text } = await call(request, signal);
  const complaint = complaintAbout(status);
  if (complaint) throw new Error(complaint);
  return text;
}

/** Sends a command. `judge` may find a refusal in the body of a good answer. */
export async function command(
  request: Call,
  signal: AbortSignal,
  judge: (text: string) => SendOutcome = () => SENT,
): Promise<SendOutcome> {
  try {
    const { status, text } = await call(request, signal);
    const complaint = complaintAbout(status);
    if (!complaint) return judge(text);
    // A server's own fault or a redirect may come after it has acted.
    const refused = status >= 400 && status < 500;
    return { status: refused ? "refused" : "unknown", detail: `The command was not taken: ${complaint}.` };
  } catch (error) {
    if (!(error instanceof NoAnswer)) throw error;
    return error.connected
      ? { status: "unknown", detail: `The command left, but ${error.message}.` }
      : { status: "not_sent", detail: `The device was not reached: ${error.message}.` };
  }
}
