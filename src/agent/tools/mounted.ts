import type { CallToolResult, Client } from "@modelcontextprotocol/client";
import type { Params } from "../../model/action.js";
import { describeBound, typeOfBound } from "../../model/bound.js";
import type { DoorView } from "../../model/door.js";
import { messageOf } from "../../model/errors.js";
import type { HandlerOutcome } from "../../model/handler.js";
import { mapValues } from "../../model/json.js";
import type { Log } from "../../model/log.js";
import { approverOf } from "../guards/risks.js";
import type { MountedServer } from "../settings.js";
import { type ActionTool, takes } from "./action-tool.js";
import { MAX_TEXT_BYTES } from "./files.js";

export interface MountParts {
  directory: string;
  view: Pick<DoorView, "policy">;
  log: Log;
}

function textOf({ content, structuredContent }: CallToolResult): string {
  const parts = content.map((part) => (part.type === "text" ? part.text : `[${part.type} left out]`));
  const whole = parts.join("\n") || JSON.stringify(structuredContent ?? "");
  return whole.length > MAX_TEXT_BYTES ? `${whole.slice(0, MAX_TEXT_BYTES)}\n[Cut off.]` : whole;
}

/**
 * An outside MCP server, started by its first call. Its tools are described by the config and the policy:
 * the server's own descriptions are free text that would reach the model before anything could taint it.
 */
export class Mount {
  private connection: Promise<Client> | undefined;

  constructor(
    private readonly name: string,
    private readonly server: MountedServer,
    private readonly parts: MountParts,
  ) {}

  tools(): ActionTool[] {
    return Object.entries(this.server.tools).map(([tool, { risk, description }]) => {
      const action = `mcp.${this.name}.${tool}`;
      const bounds = this.parts.view.policy(action, "agent")?.params ?? {};
      return {
        action,
        risk,
        description,
        parameters: takes(
          mapValues(bounds, (bound) => {
            const type = typeOfBound(bound);
            return { type, description: describeBound(bound), ...(type === "array" && { items: {} }) };
          }),
          Object.keys(bounds).filter((name) => bounds[name]?.required),
        ),
        origin: () => `the tool ${tool} of ${this.name}`,
        handler: {
          freeText: true,
          approver: approverOf(risk),
          timeoutMs: this.server.timeout,
          run: ({ params }, deadline) => this.call(tool, params, risk === "read", deadline),
        },
      };
    });
  }

  async close(): Promise<void> {
    const connection = this.connection;
    this.connection = undefined;
    await connection?.then((client) => client.close()).catch(() => {});
  }

  private connect(deadline: AbortSignal): Promise<Client> {
    const connection = import("./mcp-client.js").then(async ({ openClient }) => {
      const client = await openClient(this.server, this.parts.directory, this.parts.log, deadline);
      client.onclose = () => {
        if (this.connection === connection) this.connection = undefined;
      };
      return client;
    });
    return connection;
  }

  /** The server's words go into `data` alone, which taints. A `detail` does not, so it holds none of them. */
  private async call(
    name: string,
    params: Params,
    reads: boolean,
    signal: AbortSignal,
  ): Promise<HandlerOutcome> {
    let client: Client | undefined;
    try {
      this.connection ??= this.connect(signal);
      client = await this.connection;
      const options = { signal, timeout: this.server.timeout };
      const answer = await client.callTool({ name, arguments: params }, options);
      if (!answer.isError) return { status: "done", data: textOf(answer) };
      if (reads) return { status: "done", data: { error: textOf(answer) } };
      this.parts.log.warn(
        `The tool ${name} of ${this.name} reported an error: ${textOf(answer).slice(0, 500)}`,
      );
      return { status: "unknown", detail: `${this.name} reported an error, which the log has.` };
    } catch (error) {
      this.parts.log.warn(`The MCP server ${this.name} failed: ${messageOf(error)}`);
      void this.close();
      return client
        ? { status: "unknown", detail: `${this.name} gave no answer. The log says why.` }
        : { status: "not_sent", detail: `${this.name} could not be reached. The log says why.` };
    }
  }
}
