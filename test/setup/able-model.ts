import { completion, type ModelRequest } from "../agent/scripted-model.js";

/** What a sound model answers to doctor's trials: it calls the tool, and repeats the number that it was told. */
export function ableAnswer({ messages, tools }: ModelRequest): unknown {
  const called = { name: tools?.[0]?.function.name, arguments: "{}" };
  if (called.name && messages.at(-1)?.role === "user")
    return completion({ tool_calls: [{ id: "one", type: "function", function: called }] }).body;
  return completion({ content: /\d{3}/.exec(JSON.stringify(messages))?.[0] ?? "I do not know." }).body;
}
