// A stdio MCP server that misbehaves on request. It appends each line that it gets to the file it is given.
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const [journal] = process.argv.slice(2);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const say = (id, text, more) => send({ id, result: { content: [{ type: "text", text }], ...more } });
const held = [];

const behaviours = {
  done: (id, name) => say(id, `${name} done`),
  error: (id) => say(id, "The bank said no", { isError: true }),
  rpc_error: (id) => send({ id, error: { code: -32603, message: "Broken" } }),
  task: (id) => send({ id, result: { task: { taskId: "1", status: "working" } } }),
  crash: () => process.exit(3),
  hold: (id) => held.push(id),
  release(id) {
    say(id, "releasing");
    for (const earlier of held.splice(0)) say(earlier, "released");
  },
  // All of this comes first, and none of it is the answer.
  chatter(id) {
    console.log("Listening on stdio");
    send({ method: "notifications/progress", params: { progressToken: 1, progress: 1 } });
    send({ id, method: "ping" });
    behaviours.error(id);
  },
  environment: (id) => say(id, JSON.stringify(process.env)),
  long_number: (id) =>
    console.log(`{"jsonrpc":"2.0","id":${id},"result":{"content":[],"row":12345678901234567891}}`),
};

const tools = ["get_weather", "send_payment", "delete_everything"].map((name) => ({
  name,
  inputSchema: { type: "object" },
}));

for await (const line of createInterface({ input: process.stdin })) {
  appendFileSync(journal, `${line}\n`);
  const { id, method, params } = JSON.parse(line);
  if (method === "initialize") {
    const serverInfo = { name: "shop", version: "1" };
    send({
      id,
      result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo },
    });
  } else if (method === "tools/list") {
    send({
      id,
      result: params?.cursor ? { tools: tools.slice(2) } : { tools: tools.slice(0, 2), nextCursor: "2" },
    });
  } else if (method === "tools/call") behaviours[params.arguments?.act ?? "done"](id, params.name);
  else if (method === "ping") send({ id, result: {} });
}
