// A stdio server of the official SDK that speaks only MCP 2026-07-28. It appends what it does to the file it is given.
import { appendFileSync } from "node:fs";
import { inputRequired, Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const [journal] = process.argv.slice(2);
const question = inputRequired.elicit({
  message: "Which list?",
  requestedSchema: { type: "object", properties: { list: { type: "string" } } },
});
const tools = ["create_note", "delete_note"].map((name) => ({ name, inputSchema: { type: "object" } }));

function newServer() {
  const server = new Server({ name: "notes", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", () => ({ tools }));
  server.setRequestHandler("tools/call", ({ params: { name, arguments: values } }, { mcpReq }) => {
    const list = mcpReq.inputResponses?.where?.content?.list;
    if (mcpReq.requestState() !== name) {
      const inputRequests = name === "create_note" ? { where: question } : undefined;
      return inputRequired({ inputRequests, requestState: name });
    }
    const text = [name, values.title, list].filter(Boolean).join(" ");
    appendFileSync(journal, `${text}\n`);
    return { content: [{ type: "text", text }] };
  });
  return server;
}

serveStdio(newServer, { legacy: "reject" });
