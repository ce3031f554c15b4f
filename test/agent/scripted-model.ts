import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** Serves on loopback until the test ends, and gives the URL. */
export async function serve(handle: (request: IncomingMessage, response: ServerResponse) => unknown) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export function sendJson(response: ServerResponse, body: unknown, status = 200) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

export interface RawAnswer {
  body: unknown;
  status?: number;
  headers?: Record<string, string>;
}

/** An endpoint of any protocol, which gives these answers in turn and then repeats the last. */
export async function rawEndpoint<Body = ModelRequest>(...answers: RawAnswer[]) {
  const requests: { url?: string; headers: IncomingMessage["headers"]; body: Body }[] = [];
  const url = await serve(async (request, response) => {
    const count = requests.push({
      url: request.url,
      headers: request.headers,
      body: (await json(request)) as Body,
    });
    const { body, status = 200, headers } = answers[Math.min(count, answers.length) - 1] as RawAnswer;
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  });
  return { requests, config: { provider: "openai-compatible", base_url: `${url}/v1`, name: "raw" } };
}

/** An OpenAI-compatible answer. */
export function completion(message: object, finish_reason = "stop"): RawAnswer {
  return { body: { choices: [{ index: 0, message: { role: "assistant", ...message }, finish_reason }] } };
}

/** Arguments that are text are sent as they are, so they need not be JSON. */
export type Call = [tool: string, rawArguments: unknown];
export interface ModelRequest {
  messages: { role: string; content: string }[];
  tools?: { function: { name: string; description: string; parameters: unknown } }[];
}
type Answer = string | Call | { calls: Call[] } | { status: number; error: string };
export type Step = Answer | ((request: ModelRequest) => Answer | Promise<Answer>);

export const HANG: Step = () => new Promise(() => {});

function messageOf(answer: string | Call | { calls: Call[] }, id: number) {
  if (typeof answer === "string") return { role: "assistant", content: answer };
  const tool_calls = (Array.isArray(answer) ? [answer] : answer.calls).map(([name, given], place) => ({
    id: `call_${id}_${place}`,
    type: "function",
    function: { name, arguments: typeof given === "string" ? given : JSON.stringify(given) },
  }));
  return { role: "assistant", content: null, tool_calls };
}

/** An OpenAI-compatible endpoint that plays its script, and then says "Done.". Each answer counts 10 tokens. */
export async function scriptedModel(name = "writer") {
  const model = { script: [] as Step[], requests: [] as ModelRequest[] };
  const url = await serve(async (request, response) => {
    const body = (await json(request)) as ModelRequest;
    const id = model.requests.push(body);
    const step = model.script.shift() ?? "Done.";
    const answer = typeof step === "function" ? await step(body) : step;
    if (typeof answer === "object" && "status" in answer)
      return sendJson(response, { error: { message: answer.error } }, answer.status);
    const choices = [{ index: 0, message: messageOf(answer, id), finish_reason: "stop" }];
    sendJson(response, { choices, usage: { prompt_tokens: 6, completion_tokens: 4, total_tokens: 10 } });
  });
  return Object.assign(model, {
    config: { provider: "openai-compatible", base_url: `${url}/v1`, name },
    /** All that it has been sent. */
    seen: () => JSON.stringify(model.requests),
    /** The tool results in the last request. */
    results: () =>
      (model.requests.at(-1)?.messages ?? [])
        .filter(({ role }) => role === "tool")
        .map(({ content }) => JSON.parse(content)),
  });
}
