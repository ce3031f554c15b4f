import { once } from "node:events";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { ErrorCode, isJSONRPCRequest, type JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";
import { messageOf } from "../model/errors.js";
import { type ConnectionOptions, routeUrl } from "./connection.js";

/** Serves the daemon's `/mcp` on stdin and stdout, for hosts that can only start a program. It decides nothing. */
export async function bridgeStdio(
  { url, token }: ConnectionOptions,
  warn: (text: string) => void,
): Promise<void> {
  const host = new StdioServerTransport();
  const daemon = new StreamableHTTPClientTransport(routeUrl(url, "/mcp"), {
    requestInit: { headers: { authorization: `Bearer ${token}` } },
  });

  const refuse = async (message: JSONRPCMessage, error: unknown): Promise<void> => {
    if (!isJSONRPCRequest(message)) return;
    const text = `Hearthgate gave no answer. Check that it runs at ${url}, and that the token is valid. (${messageOf(error)})`;
    await host.send({
      jsonrpc: "2.0",
      id: message.id,
      error: { code: ErrorCode.InternalError, message: text },
    });
  };
  host.onmessage = (message) => void daemon.send(message).catch((error: unknown) => refuse(message, error));
  host.onerror = () => warn("The host wrote a line that is no message.");
  daemon.onmessage = (message) => void host.send(message);

  await daemon.start();
  await host.start();
  await once(process.stdin, "end");
}
