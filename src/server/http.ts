import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { finished } from "node:stream";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import { Hono } from "hono/tiny";
import type { OpenCommand } from "../model/access.js";
import type { Problem } from "../model/api.js";
import { every } from "../model/clock.js";
import type { Command, Endpoint } from "../model/command.js";
import { SECOND_MS } from "../model/duration.js";
import { CallError } from "../model/errors.js";
import { isRecord } from "../model/json.js";
import type { Caller, Role } from "../model/source.js";
import { type Session, WRONG_TOKEN, worksSwitch } from "./admission.js";
import { discardBody, freeChunk } from "./chunks.js";
import { checkInput, fromUrl, parseJson, readBody } from "./input.js";
import { LIMITS } from "./limits.js";
import { checkHost, checkOrigin } from "./origin.js";
import { problem, problemOf } from "./problem.js";
import type { TransportParts } from "./transport.js";

type Call = Context<{ Bindings: HttpBindings }>;

export interface HttpParts extends TransportParts {
  /** Why requests cannot be taken, if they cannot. */
  fault(): string | undefined;
  /** The folder of the built app. */
  appDirectory: string;
}

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  ...["script", "style", "connect", "manifest", "worker", "font"].map((kind) => `${kind}-src 'self'`),
  "img-src 'self' data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

const ALWAYS = new Map([
  ["content-security-policy", CONTENT_SECURITY_POLICY],
  ["x-content-type-options", "nosniff"],
  ["referrer-policy", "same-origin"],
  ["cache-control", "no-store"],
]);

function headersOf({ status, retry_after_s = 1 }: Problem): Record<string, string> {
  return {
    "content-type": "application/problem+json",
    ...(status === 401 && { "www-authenticate": "Bearer" }),
    ...(status === 429 && { "retry-after": String(retry_after_s) }),
  };
}

function refuse(body: Problem, headers: Record<string, string> = {}): Response {
  return Response.json(body, { status: body.status, headers: { ...headersOf(body), ...headers } });
}

function hasBody({ headers }: IncomingMessage): boolean {
  return Number(headers["content-length"]) > 0 || "transfer-encoding" in headers;
}

function tokenOf({ headers }: IncomingMessage, otherHeader?: string): string | undefined {
  const bearer = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
  return bearer ?? (otherHeader && headers[otherHeader.toLowerCase()]?.toString());
}

/** Aborts if the caller hangs up before it has its answer. */
function goneSignal({ env: { outgoing } }: Call): AbortSignal {
  const gone = new AbortController();
  outgoing.once("close", () => outgoing.writableFinished || gone.abort());
  return gone.signal;
}

function inputOf(call: Call, body: Buffer, { input, route }: Command): unknown {
  const sent = body.length > 0 ? parseJson(body) : {};
  if (!isRecord(sent)) throw new CallError("invalid", "The body must be a JSON object.");
  const query = route?.method === "GET" || route?.method === "DELETE" ? call.req.query() : {};
  return checkInput(input, { ...sent, ...fromUrl(input, { ...query, ...call.req.param() }) });
}

/** The routes, as a thin transport over the table of commands. */
export class HttpTransport {
  readonly listener: RequestListener;
  private readonly app = new Hono<{ Bindings: HttpBindings }>();

  constructor(private readonly parts: HttpParts) {
    this.addRoutes();
    const handle = getRequestListener(this.app.fetch, { overrideGlobalObjects: false });
    this.listener = (request, response) =>
      this.inTurn(request, response.setHeaders(ALWAYS), () => {
        if (!request.socket.destroyed) void handle(request, response);
      });
  }

  /** A person's press of the switch waits for nobody. Callers with no token share one lane. */
  private inTurn(request: IncomingMessage, response: ServerResponse, start: () => void): void {
    const { admission, turns, table, log } = this.parts;
    try {
      const otherHeader = table.endpoints.find(({ path }) => path === request.url)?.tokenHeader;
      const caller = admission.callerOf(tokenOf(request, otherHeader));
      const path = request.url?.split("?")[0];
      const command = table.commands.find(
        ({ route }) => route?.path === path && route?.method === request.method,
      );
      const lane = caller?.name ?? "";
      if (caller && command && worksSwitch(caller, command.name)) turns.jump(start);
      else if (turns.waitingIn(lane) < LIMITS.waitingCallsPerToken) turns.take(lane, start);
      else throw admission.overloaded(`${LIMITS.waitingCallsPerToken} such calls are waiting already.`);
    } catch (error) {
      const body = problemOf(error, log);
      response.writeHead(body.status, { ...headersOf(body), connection: "close" }).end(JSON.stringify(body));
    }
  }

  private addRoutes(): void {
    const { app } = this;
    const { table, settings, log } = this.parts;
    app.onError((error, call) => {
      discardBody(call.env.incoming);
      return refuse(problemOf(error, log));
    });
    app.notFound((call) => this.notFound(call));
    app.use((call, next) => {
      const { headers } = call.env.incoming;
      checkHost(headers, settings);
      const isShared = table.openCommands.some(
        ({ path, crossOrigin }) => crossOrigin && path === call.req.path,
      );
      if (isShared) call.env.outgoing.setHeader("access-control-allow-origin", "*");
      else checkOrigin(headers, settings);
      return next();
    });

    app.get("/healthz", () => this.health());
    app.get("/openapi.json", async () =>
      Response.json((await import("./openapi.js")).openApiOf(table, settings.public_url)),
    );
    for (const command of table.commands) {
      if (command.route) app.on(command.route.method, command.route.path, (call) => this.run(call, command));
    }
    for (const command of table.openCommands) app.post(command.path, (call) => this.runOpen(call, command));
    for (const endpoint of table.endpoints) app.all(endpoint.path, (call) => this.forward(call, endpoint));
  }

  private health(): Response {
    const fault = this.parts.fault();
    return fault ? refuse(problem("unavailable", fault)) : Response.json({ status: "ok" });
  }

  private run(call: Call, command: Command): Promise<Response> {
    return this.admit(call, command, async (body, { caller }, gone) => {
      const given = command.run(inputOf(call, body, command), caller, gone);
      // A read is weighed in the same tick, before the next of a flood can run.
      const text = JSON.stringify((given instanceof Promise ? await given : given) ?? {});
      this.parts.admission.weigh(caller, Buffer.byteLength(text));
      return new Response(text, { headers: { "content-type": "application/json" } });
    });
  }

  private forward(call: Call, endpoint: Endpoint): Promise<Response> {
    return this.admit(call, { ...endpoint, name: endpoint.path }, (body, session, signal) => {
      if (endpoint.takesBatches) this.weighBatch(body, session.caller);
      this.cutOffIfRevoked(call, session);
      const { url, method } = call.req;
      const init = { method, headers: call.req.header(), signal };
      const passesBody = body.length > 0 && method !== "GET" && method !== "HEAD";
      return endpoint.handle(new Request(url, passesBody ? { ...init, body } : init), session.caller);
    });
  }

  private weighBatch(body: Buffer, caller: Caller): void {
    const text = new TextDecoder().decode(body);
    const calls = /^\s*\[/.test(text) ? parseJson(body) : undefined;
    if (!Array.isArray(calls)) return;
    if (calls.length > LIMITS.batchCalls)
      throw new CallError("invalid", `A batch holds 1 to ${LIMITS.batchCalls} calls.`);
    this.parts.admission.take(caller, calls.length - 1);
  }

  /** An endpoint may answer with a stream that stays open. */
  private cutOffIfRevoked({ env: { outgoing } }: Call, session: Session): void {
    const stopChecks = every(this.parts.clock, SECOND_MS, () => session.isValid() || outgoing.destroy());
    finished(outgoing, stopChecks);
  }

  /** The body is freed once `answer` has settled, so whatever outlasts that needs a copy, as a `Request` makes. */
  private async admit(
    call: Call,
    target: { name: string; roles: readonly Role[]; tokenHeader?: string },
    answer: (body: Buffer<ArrayBuffer>, session: Session, gone: AbortSignal) => Promise<Response>,
  ): Promise<Response> {
    const { admission, connections, turns } = this.parts;
    const session = admission.authenticate(tokenOf(call.env.incoming, target.tokenHeader));
    const end = admission.admit(session.caller, target);
    call.env.outgoing.once("close", connections.keep(call.env.incoming.socket));
    const room = admission.roomFor(session.caller, target.name);
    let body: Buffer<ArrayBuffer> | undefined;
    try {
      const gone = goneSignal(call);
      body = await readBody(call.env.incoming, LIMITS.messageBytes, room.take);
      // Many bodies can end in one turn, long after the turns in which their calls began.
      if (hasBody(call.env.incoming) && !worksSwitch(session.caller, target.name))
        await new Promise<void>((resolve) => turns.take(session.caller.name, resolve));
      // A body can be held back until after its token has been revoked.
      if (!session.isValid()) throw new CallError("unauthorized", WRONG_TOKEN);
      admission.checkNotOverdrawn(session.caller, target.name);
      admission.weigh(session.caller, body.length);
      return await answer(body, session, gone);
    } finally {
      if (body) freeChunk(body);
      room.release();
      end();
    }
  }

  private async runOpen(call: Call, command: OpenCommand): Promise<Response> {
    const input = checkInput(
      command.input,
      parseJson(await readBody(call.env.incoming, LIMITS.tokenlessBytes)),
    );
    try {
      return Response.json(await command.run(input));
    } catch (error) {
      const isGuess = error instanceof CallError && error.fault === "unauthorized";
      throw isGuess ? this.parts.admission.turnAway(error.message) : error;
    }
  }

  private async notFound(call: Call): Promise<Response> {
    const { path, method } = call.req;
    if (/^\/(v1|mcp)(\/|$)/.test(path)) this.parts.admission.authenticate(tokenOf(call.env.incoming));
    const allowed = ["GET", "POST", "PUT", "DELETE"].filter((other) =>
      this.app.router.match(other, path)[0].some(([[, route]]) => route.method === other),
    );
    if (allowed.length > 0) {
      const allow = allowed.join(", ");
      return refuse(problem("wrong_method", `This route takes ${allow}.`), { allow });
    }
    if (method === "GET" || method === "HEAD") {
      const { appFile } = await import("./app-files.js");
      const file = await appFile(this.parts.appDirectory, path, call.env.incoming.headers);
      if (file) return file;
    }
    return refuse(problem("not_found", "There is no such route. /openapi.json lists them."));
  }
}
