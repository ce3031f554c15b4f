import type { Client, Tool } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Document, isMap, isScalar, visit } from "yaml";
import { connectClient } from "../mcp/connect.js";
import { actionName } from "../model/action.js";
import { type Bound, bound } from "../model/bound.js";
import { CallError, messageOf } from "../model/errors.js";
import { isRecord, mapValues } from "../model/json.js";
import { serverEnvironment } from "./server-environment.js";

const MAX_DEPTH = 6;
const MAX_COMMENT_LENGTH = 100;

const HEADER = `Drafted from the server's own list of tools. At tier 3, every call waits for a person.
Give tier 0 to the tools that you know only read, and narrow the bounds. Remove nothing: an unlisted tool
also waits for a person, but with no bounds. The comments are the server's words, and may be untrue.`;

/** Starts a stdio MCP server, and asks for its tools. It calls none. */
export async function listTools(
  [command, ...args]: readonly [string, ...string[]],
  version: string,
): Promise<Tool[]> {
  const env = serverEnvironment(process.env);
  let client: Client | undefined;
  try {
    client = await connectClient(
      { name: "hearthgate", version },
      () => new StdioClientTransport({ command, args, env }),
    );
    return (await client.listTools()).tools;
  } catch (error) {
    throw new CallError("unavailable", `The server did not list its tools: ${messageOf(error)}.`);
  } finally {
    await client?.close();
  }
}

/** The bound that a JSON Schema states. What a bound cannot state is left open, for a person to judge. */
function boundOf(schema: unknown, depth: number): Bound {
  if (!isRecord(schema)) return {};
  const { type, minimum, maximum, minLength, maxLength, minItems, maxItems, items, properties } = schema;
  const isDeep = depth >= MAX_DEPTH;
  const stated = {
    type,
    enum: schema.enum,
    min: minimum,
    max: maximum,
    min_length: minLength,
    max_length: maxLength,
    min_items: minItems,
    max_items: maxItems,
    items: isDeep || !isRecord(items) ? undefined : boundOf(items, depth + 1),
    properties:
      isDeep || !properties || schema.additionalProperties ? undefined : boundsOf(schema, depth + 1),
  };
  // A list of types, or a choice of `null`, has no bound. Limits would then imply a type that is not the only one.
  return (type === undefined ? bound.safeParse({ enum: schema.enum }) : bound.safeParse(stated)).data ?? {};
}

function boundsOf({ properties, required }: Record<string, unknown>, depth: number): Record<string, Bound> {
  return mapValues(isRecord(properties) ? properties : {}, (schema, name) => ({
    ...boundOf(schema, depth),
    ...(Array.isArray(required) && required.includes(name) && { required: true }),
  }));
}

/** On one line, so that a description cannot end its comment and add a policy of its own. */
function oneLine(text: string): string {
  const words = text.replace(/[\s\p{C}]+/gu, " ").trim();
  return words.length > MAX_COMMENT_LENGTH
    ? `${words.slice(0, MAX_COMMENT_LENGTH).replace(/ \S*$/, "")} …`
    : words;
}

function commentOn({ annotations, description = "" }: Tool): string | undefined {
  const words = oneLine(`${annotations?.readOnlyHint ? "(Says that it only reads.)" : ""} ${description}`);
  return words ? ` ${words}` : undefined;
}

/** A policy file with every tool at tier 3, and the tools that no policy can name. */
export function draftPolicy(
  tools: readonly Tool[],
  actionPrefix: string,
): { text: string; skipped: string[] } {
  const isNameable = ({ name }: Tool): boolean => actionName.safeParse(actionPrefix + name).success;
  const byAction = new Map(tools.filter(isNameable).map((tool) => [actionPrefix + tool.name, tool]));
  const entries = mapValues(Object.fromEntries(byAction), ({ inputSchema }) => ({
    tier: 3,
    params: boundsOf(inputSchema, 0),
  }));

  const document = new Document({ actions: entries }, { aliasDuplicateObjects: false });
  document.commentBefore = HEADER.replace(/^/gm, " ");
  visit(document, {
    Pair(_index, { key, value }, ancestors) {
      // A pair's ancestors are the document, then a map and a pair for each level.
      const level = ancestors.length / 2;
      const tool = level === 2 && isScalar(key) && byAction.get(String(key.value));
      if (tool) key.commentBefore = commentOn(tool);
      if (level >= 4 && isMap(value)) value.flow = !value.items.some((pair) => isMap(pair.value));
    },
  });
  const skipped = tools.filter((tool) => !isNameable(tool)).map(({ name }) => oneLine(name));
  return { text: document.toString({ lineWidth: 110 }), skipped };
}
