import {
  type Connection,
  createConnection,
  type HaWebSocket,
  MSG_TYPE_AUTH_INVALID,
  MSG_TYPE_AUTH_OK,
  MSG_TYPE_AUTH_REQUIRED,
} from "home-assistant-js-websocket";
import WebSocket from "ws";
import { isRecord } from "../../src/model/json.js";
import type { HomeAssistantSettings } from "./settings.js";

/** The states of a large home come as one message. */
const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;

export class TokenRefused extends Error {
  constructor() {
    super("it refused the token. Make a long-lived one under Profile, Security, for home_assistant.token");
  }
}

/** The library parses each message in its own listener, where rubbish would end the process. */
class GuardedSocket extends WebSocket {
  onInvalid = (): void => {};

  override emit(event: string | symbol, ...values: unknown[]): boolean {
    if (event !== "message") return super.emit(event, ...values);
    try {
      return super.emit(event, ...values);
    } catch {
      this.onInvalid();
      return true;
    }
  }
}

/** The library's own handshake needs a browser's WebSocket, which Node 20 does not have. */
function signIn(socket: WebSocket, token: string): Promise<HaWebSocket> {
  return new Promise((resolve, reject) => {
    const greet = (data: WebSocket.RawData): void => {
      const { type, ha_version } = JSON.parse(String(data));
      if (type === MSG_TYPE_AUTH_REQUIRED) socket.send(JSON.stringify({ type: "auth", access_token: token }));
      if (type === MSG_TYPE_AUTH_INVALID) reject(new TokenRefused());
      if (type !== MSG_TYPE_AUTH_OK) return;
      socket.off("message", greet);
      resolve(Object.assign(socket, { haVersion: ha_version }) as unknown as HaWebSocket);
    };
    socket.on("message", greet).on("error", reject);
    socket.on("close", () => reject(new Error("it hung up")));
  });
}

/** One signed-in connection, which lasts until it drops or `end` aborts. It never reconnects or queues. */
export async function openSession(
  { url, token }: HomeAssistantSettings,
  end: AbortSignal,
  onInvalid: () => void = () => {},
): Promise<Connection> {
  const address = `${url.replace(/^http/i, "ws").replace(/\/+$/, "")}/api/websocket`;
  const socket = Object.assign(new GuardedSocket(address, { maxPayload: MAX_MESSAGE_BYTES }), { onInvalid });
  end.addEventListener("abort", () => socket.terminate(), { once: true });
  const connection = await createConnection({ createSocket: () => signIn(socket, token) });
  connection.addEventListener("disconnected", () => connection.close());
  return connection;
}

/** The library rejects with an error, with `{ code, message }`, or with that under `error`. */
export function faultOf(thrown: unknown): { code?: unknown; message: string } {
  if (!isRecord(thrown)) return { message: "the connection was lost" };
  if (isRecord(thrown.error)) return faultOf(thrown.error);
  return { code: thrown.code, message: String(thrown.message || thrown.code).slice(0, 300) };
}
