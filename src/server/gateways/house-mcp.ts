import { createRequire } from "node:module";
import {
  type CallToolResult,
  createMcpHandler,
  isLegacyRequest,
  type Tool as McpTool,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import { type Params, params, type Result } from "../../model/action.js";
import type { Clock } from "../../model/clock.js";
import type { DoorClient } from "../../model/door.js";
import { CallError } from "../../model/errors.js";
import { toolError } from "../../model/gateway.js";
import { canonicalJson } from "../../model/json.js";
import type { Log, Scrub } from "../../model/log.js";
import type { Caller, Source } from "../../model/source.js";
import { didYouMean } from "../../model/suggest.js";
import type { ListTools, Tool } from "../../model/tool.js";
import { Repeats } from "./repeats.js";

export interface HouseMcpNeeds {
  tools: ListTools;
  bind(source: Source): Pick<DoorClient, "submit" | "withdrawCard">;
  clock: Clock;
  log: Log;
  scrub: Scrub;
}

const { version } = createRequire(import.meta.url)("hearthgate/package.json") as { version: string };

const INSTRUCTIONS =
  "These tools ask a household's door, which decides. Only the outcome `executed` means that something changed. " +
  "`proposed` waits for a person in the Hearthgate app and then runs by itself: you cannot approve it, so do not ask again. " +
  "Requests out of bounds cost you the right to act unasked.";

/** The SDK's own schema would copy the arguments, and drop a key that the door should refuse. */
const rawToolCall = { params: z.looseObject({ name: z.string().max(200), arguments: params.default({}) }) };

function describeTool({ name, description, parameters, risk }: Tool): McpTool {
  return {
    name,
    description,
    inputSchema: { ...parameters, type: "object" },
    annotations: {
      readOnlyHint: risk === "read",
      destructiveHint: risk !== "read" && risk !== "write_reversible",
      openWorldHint: risk === "network",
    },
  };
}

function isDone({ outcome }: Result): boolean {
  return outcome === "executed" || outcome === "observed";
}

/** The house as an MCP server. It keeps no sessions, so a host notices nothing of a restart. */
export class HouseMcp {
  private readonly repeats: Repeats<CallToolResult>;

  constructor(private readonly needs: HouseMcpNeeds) {
    this.repeats = new Repeats(needs.clock);
  }

  async handle(request: Request, caller: Caller): Promise<Response> {
    const newServer = (): Server => this.serverFor(caller, request.signal);
    // The list of tools is never pushed, so a host gets no stream to keep open.
    if (!(await isLegacyRequest(request)))
      return createMcpHandler(newServer, { legacy: "reject", maxSubscriptions: 0 }).fetch(request);
    // The SDK's own fallback for revisions before 2026-07-28 would answer with a stream, and not with plain JSON.
    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
    await newServer().connect(transport);
    try {
      return await transport.handleRequest(request);
    } finally {
      await transport.close();
    }
  }

  private serverFor({ name }: Caller, gone: AbortSignal): Server {
    const server = new Server(
      { name: "hearthgate", version },
      { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
    );
    // It is a model that asks, whoever's token it was given.
    const source: Source = { kind: "agent", name, role: "agent" };
    const attemptId = (requestId: unknown): string => canonicalJson([name, requestId]);

    server.setRequestHandler("tools/list", () => ({ tools: this.needs.tools().map(describeTool) }));
    server.setRequestHandler("tools/call", rawToolCall, (call, { mcpReq }) => {
      const tool = this.findTool(call.name);
      const run = (): Promise<CallToolResult> => this.run(tool, call.arguments, source);
      if (tool.risk === "read") return run();
      const subject = canonicalJson([name, call.arguments.device ?? null]);
      const content = canonicalJson([tool.name, call.arguments]);
      return this.repeats.once({ subject, content, id: attemptId(mcpReq.id), gone }, run);
    });
    server.setNotificationHandler("notifications/cancelled", (cancelled) =>
      this.repeats.cancel(attemptId(cancelled.params.requestId)),
    );
    return server;
  }

  private findTool(name: string): Tool {
    const tools = this.needs.tools();
    const tool = tools.find((one) => one.name === name);
    if (tool) return tool;
    const hint = didYouMean(
      name,
      tools.map((one) => one.name),
    );
    throw new ProtocolError(
      ProtocolErrorCode.InvalidParams,
      `There is no tool ${JSON.stringify(name)}.${hint}`,
    );
  }

  private async run(tool: Tool, rawArguments: Params, source: Source): Promise<CallToolResult> {
    const { bind, log, scrub } = this.needs;
    const results: Result[] = [];
    try {
      const { content } = await tool.run(rawArguments, {
        source,
        withdraw: (cardId) => bind(source).withdrawCard(cardId),
        async submit(request) {
          const result = await bind(source).submit(request, { turnless: true });
          results.push(result);
          return result;
        },
      });
      return {
        content: [{ type: "text", text: scrub(JSON.stringify(content)) }],
        isError: !results.every(isDone),
      };
    } catch (error) {
      if (error instanceof CallError) return toolError(`Not done: ${error.message}`);
      log.error({ err: error, tool: tool.name }, "A tool failed at /mcp");
      return toolError("The tool failed. Read the house before you try again.");
    }
  }
}
