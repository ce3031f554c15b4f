import { expect, test } from "vitest";
import { processHome } from "../support/process.js";

test("the daemon replays a draft on another thread, over all that it has recorded up to now", async () => {
  const set = (device: string) => [{ action: "variable.set", device, params: { value: true } }];
  const home = await processHome(
    { variables: { away: { initial: false }, guests: { initial: false }, eco: { initial: false } } },
    {
      "policies/home.yaml": {
        actions: {
          "variable.set": {
            tier: 1,
            undo: "restore",
            dry_run: false,
            params: { value: { type: "boolean" } },
          },
          "rule.add": { tier: 3, params: { yaml: { type: "string" }, replay: { type: "string" } } },
        },
      },
      "rules/home.yaml": [{ id: "first", when: { condition: "home.away.value" }, then: set("guests") }],
    },
  );
  const token = await home.token();
  await home.start();
  await home.call(token, "POST", "/v1/actions", set("away")[0]);
  const yaml = JSON.stringify({ id: "second", when: { condition: "home.guests.value" }, then: set("eco") });
  const response = await fetch(`${home.url}/mcp`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${token}`,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    },
    body: JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name: "rule_add", arguments: { yaml } },
    }),
  });
  expect(await response.text()).toContain("it would have made 1 request (1 sent)");
});
