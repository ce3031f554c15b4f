import {
  Client,
  type Implementation,
  ProtocolError,
  type RequestOptions,
  SdkHttpError,
  type Transport,
} from "@modelcontextprotocol/client";

/** Whether the server is there, and said no to `initialize`. */
function isRefusal(error: unknown): boolean {
  return error instanceof ProtocolError || (error instanceof SdkHttpError && error.data.status === 400);
}

/**
 * Connects to an MCP server of any revision. `initialize` goes first, since most servers take it, and the SDK's
 * probe for 2026-07-28 starts a stdio server twice and waits out one that ignores it.
 */
export async function connectClient(
  identity: Implementation,
  newTransport: () => Transport,
  options?: RequestOptions,
): Promise<Client> {
  const connect = async (mode: "legacy" | "auto"): Promise<Client> => {
    const client = new Client(identity, { versionNegotiation: { mode }, logger: {} });
    try {
      await client.connect(newTransport(), options);
      return client;
    } catch (error) {
      await client.close();
      throw error;
    }
  };
  return connect("legacy").catch((error: unknown) => {
    if (!isRefusal(error)) throw error;
    return connect("auto");
  });
}
