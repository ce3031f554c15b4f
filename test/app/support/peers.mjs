import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

function completion({ calls, say }) {
  const tool_calls = calls?.map(([name, input], index) => ({
    id: `call_${index}`,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  }));
  const message = { role: "assistant", content: say ?? null, tool_calls };
  return {
    choices: [{ index: 0, message, finish_reason: calls ? "tool_calls" : "stop" }],
    usage: { prompt_tokens: 900, completion_tokens: 30 },
  };
}

/**
 * What stands outside the daemon, on one loopback port: HTTP devices at `/ID`, a scripted model at `/v1`,
 * and an ntfy server at `/ntfy`. */
export async function startPeers(states = {}) {
  const commands = [];
  const notices = [];
  /** Devices that take a command and do nothing. */
  const deaf = new Set();
  /** Devices that answer with an error. */
  const gone = new Set();
  /** By device: a promise that it waits for before it takes a command. */
  const slow = new Map();
  /** The model's answers: `{ calls: [[tool, input]] }` or `{ say }`, or a failure's `{ status }`. `after` holds one back. */
  const script = [];
  const server = createServer(async (request, response) => {
    const id = request.url.split("/")[1];
    const body = request.method === "POST" ? await json(request) : undefined;
    if (gone.has(id)) return response.writeHead(503).end();
    let answer = states[id];
    if (id === "v1") {
      const step = script.shift() ?? { say: "The script has run out." };
      await step.after;
      if (step.status) return response.writeHead(step.status).end();
      answer = completion(step);
    } else if (id === "ntfy") {
      notices.push(body);
    } else if (body) {
      commands.push([id, body]);
      await slow.get(id);
      if (!deaf.has(id)) Object.assign(states[id], body);
    }
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(answer));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    url,
    model: { provider: "openai-compatible", base_url: `${url}/v1`, name: "scripted" },
    states,
    commands,
    notices,
    deaf,
    gone,
    slow,
    script,
    stop: () => server.close().closeAllConnections(),
  };
}
