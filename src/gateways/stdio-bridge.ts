import {
  deserializeMessage,
  isJSONRPCRequest,
  type JSONRPCMessage,
  ProtocolErrorCode,
  StreamableHTTPClientTransport,
  serializeMessage,
} from "@modelcontextprotocol/client";
import { messageOf } from "../model/errors.js";
import { type ConnectionOptions, routeUrl } from "./connection.js";
import { linesOf } from "./lines.js";

/** Serves the daemon's `/mcp` on stdin and stdout, for hosts that can only start a program. It decides nothing. */
export async function bridgeStdio(
  { url, token }: ConnectionOptions,
  warn: (text: string) => void,
): Promise<void> {
  const daemon = new StreamableHTTPClientTransport(routeUrl(url, "/mcp"), {
    requestInit: { headers: { authorization: `Bearer ${token}` } },
  });

  const toHost = (message: JSONRPCMessage): void => void process.stdout.write(serializeMessage(message));
  const refuse = (message: JSONRPCMessage, error: unknown): void => {
    if (!isJSONRPCRequest(message)) return;
    const text = `Hearthgate gave no answer. Check that it runs at ${url}, and that the token is valid. (${messageOf(error)})`;
    toHost({
      jsonrpc: "2.0",
      id: message.id,
      error: { code: ProtocolErrorCode.InternalError, message: text },
    });
  };
  daemon.onmessage = toHost;
  await daemon.start();

  // Not the SDK's stdio transport, which drops the answers that are still to come when the input ends.
  for await (const line of linesOf(process.stdin)) {
    try {
      const message = deserializeMessage(line ?? "");
      daemon.send(message).catch((error: unknown) => refuse(message, error));
    } catch {
      warn("The host wrote a line that is no message.");
    }
  }
}
