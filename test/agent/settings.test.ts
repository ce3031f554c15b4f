import { expect, test } from "vitest";
import { loadHome } from "../../src/wiring/home-files.js";
import { scratchFolder, writeInto } from "../support/house.js";

const model = (name: string) => ({ provider: "openai-compatible", base_url: "http://127.0.0.1:1/v1", name });
const server = (rest: object) => ({ mcp_servers: { bank: { command: ["bank"], tools: {}, ...rest } } });

function load(agent: object, rubric?: object) {
  const directory = scratchFolder();
  writeInto(directory, "config/hearthgate.yaml", { timezone: "Europe/Berlin", agent });
  if (rubric) writeInto(directory, "policies/rubrics/reply.yaml", rubric);
  return () => loadHome(directory);
}

test.each<[string, object, RegExp]>([
  [
    "a judge that is the writer",
    { model: model("qwen3"), judge: { model: model("ollama/Qwen3:latest") } },
    /Name another model/,
  ],
  ["the home itself as the agent's folder", { files: "." }, /agent\.files would expose/],
  ["the data folder for a server", server({ read_paths: ["data"] }), /read_paths would expose/],
  ["a server with a command and a URL", server({ url: "http://127.0.0.1:1" }), /either "command" or "url"/],
  ["a calendar that is no URL", { calendar: "https://my calendar" }, /not a valid URL/],
  ["a risk that needs no allowing", { allow_risks: ["read"] }, /network/],
])("%s does not load, and the error says where and why", (_name, agent, why) => {
  expect(load(agent)).toThrow(new RegExp(`^config/hearthgate.yaml:\\d+:\\d+: .*${why.source}`));
});

test.each([
  { pass_mark: 0 },
  { pass_mark: 1.5 },
  { principles: { true: { weight: 0, description: "It is true." } } },
])("a rubric with %j, which could pass any reply or none, does not load", (fault) => {
  const principles = { true: { weight: 1, description: "It is true." } };
  expect(load({}, { principles, pass_mark: 0.5 })).not.toThrow();
  expect(load({}, { principles, ...fault })).toThrow(/^policies\/rubrics\/reply.yaml:\d+:\d+: /);
});

test("a rubric's faults are found at load", () => {
  expect(load({}, { principles: {} })).toThrow(
    /^policies\/rubrics\/reply.yaml:\d+:\d+: .*at least one principle/,
  );
});
