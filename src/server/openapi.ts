import { z } from "zod";
import type { Command } from "../model/command.js";
import type { CallTable } from "./transport.js";

type Schema = z.core.JSONSchema.BaseSchema;
type Route = NonNullable<Command["route"]>;
type Described = Pick<Command, "name" | "summary" | "input" | "output"> & Partial<Pick<Command, "roles">>;

const problemSchema = z.object({
  title: z.string(),
  status: z.int(),
  detail: z.string(),
  fault: z.string(),
  retry_after_s: z.int().optional(),
});

const documents = new WeakMap<CallTable, object>();

function schemaOf(schema: z.ZodType, io: "input" | "output"): Schema {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io, unrepresentable: "any" });
  return rest;
}

/** Splits one input into what goes in the path, in the query and in the body. */
function inputsOf(input: z.ZodType, { method, path }: Route): object {
  const { properties = {}, required = [], ...rest } = schemaOf(input, "input");
  const inPath = (name: string): boolean => path.split("/").includes(`:${name}`);
  const hasBody = method === "POST" || method === "PUT";
  const fields = Object.entries(properties);
  const parameters = fields
    .filter(([name]) => inPath(name) || !hasBody)
    .map(([name, schema]) => ({
      name,
      in: inPath(name) ? "path" : "query",
      required: inPath(name) || required.includes(name),
      schema,
    }));
  if (!hasBody) return { parameters };
  const schema = {
    ...rest,
    properties: Object.fromEntries(fields.filter(([name]) => !inPath(name))),
    required: required.filter((name) => !inPath(name)),
  };
  const content = { "application/json": { schema } };
  return { parameters, requestBody: { required: schema.required.length > 0, content } };
}

function operationOf({ name, summary, roles, input, output }: Described, route: Route): object {
  return {
    operationId: name,
    summary,
    ...(roles ? { description: `Roles: ${roles.join(", ")}.` } : { security: [] }),
    ...inputsOf(input, route),
    responses: {
      200: {
        description: "The answer. Any verdict, a denial too, is a 200.",
        content: { "application/json": { schema: schemaOf(output, "output") } },
      },
      default: { $ref: "#/components/responses/Problem" },
    },
  };
}

function build({ commands, openCommands }: CallTable): object {
  const paths: Record<string, object> = {};
  const add = (command: Described, route: Route): void => {
    const path = route.path.replace(/:(\w+)/g, "{$1}");
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: operationOf(command, route) };
  };
  for (const command of commands) if (command.route) add(command, command.route);
  for (const command of openCommands) add(command, { method: "POST", path: command.path });
  const content = { "application/problem+json": { schema: schemaOf(problemSchema, "output") } };
  return {
    openapi: "3.1.0",
    info: { title: "Hearthgate", version: "1" },
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      responses: { Problem: { description: "The call got no verdict (RFC 9457).", content } },
    },
  };
}

/** The OpenAPI document, derived from the schemas that check the calls. */
export function openApiOf(table: CallTable, publicUrl?: string): object {
  const document = documents.get(table) ?? build(table);
  documents.set(table, document);
  // With no `servers`, a client takes the routes to begin at the host's root.
  const hasPath = publicUrl && new URL(publicUrl).pathname !== "/";
  return hasPath ? { ...document, servers: [{ url: publicUrl }] } : document;
}
