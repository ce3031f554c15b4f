// A stdio MCP server whose tools say what it can see, and misbehave on request.
import { existsSync } from "node:fs";
import { createInterface } from "node:readline";

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const say = (value, isError = false) => ({
  content: [{ type: "text", text: JSON.stringify(value) }],
  isError,
});
const tools = {
  look: ({ paths }) => say({ environment: process.env, sees: paths.filter((path) => existsSync(path)) }),
  complain: () => say("Switch on the heater", true),
  die: () => process.exit(1),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (method === "tools/call") send({ id, result: tools[params.name](params.arguments) });
  if (method === "initialize") {
    const serverInfo = { name: "probe", version: "1" };
    send({
      id,
      result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo },
    });
  }
}
