import { expect, test } from "vitest";
import { z } from "zod";
import { scrubberFor } from "../../src/wiring/secrets.js";
import { settings } from "../../src/wiring/settings.js";
import { setpoint, testHouse } from "../support/house.js";

test("a secret is hidden in each of its spellings, wherever the config keeps it", () => {
  const scrub = scrubberFor({
    mqtt: { url: "mqtt://door:in-the-url@broker", password: 'say "a/b"', username: "visible" },
    devices: { meter: { headers: { Authorization: "Bearer in-a-header", "X-Api-Key": "in-another" } } },
  });
  const secrets = [
    "in-the-url",
    'say "a/b"',
    'say \\"a/b\\"',
    "say%20%22a%2Fb%22",
    "in-a-header",
    "in-another",
  ];
  expect(scrub(["visible", ...secrets].join(" "))).toBe(`visible${" [hidden]".repeat(secrets.length)}`);
});

test("a secret that a requester quotes does not enter the audit log", async () => {
  const mqtt = { url: "mqtt://127.0.0.1:1", username: "door", password: 'open "sesame"' };
  const house = await testHouse({ config: { mqtt } });
  const { id } = await house.agent().submit(setpoint(21, { reason: `It is ${mqtt.password}.` }));
  expect(house.core.audit.query({ actionId: id, kind: "intent" })[0]?.data.request).toMatchObject({
    reason: "It is [hidden].",
  });
});

test("the schema's mark makes a secret, whatever its key is called", () => {
  const pin = z.string().meta({ secret: true }).min(6).optional().describe("Its PIN");
  const schema = z.object({
    locks: z.array(z.union([z.boolean(), z.object({ pin, token_file: z.string() })])),
  });
  const scrub = scrubberFor({ locks: [{ pin: "135790", token_file: "lock.txt" }] }, schema);
  expect(scrub("135790 lock.txt")).toBe("[hidden] lock.txt");
});

test("every text in the config whose key sounds like a secret is hidden", () => {
  type Node = { type?: string; properties?: object; [keyword: string]: unknown };
  /** A config for each such key, which holds nothing else. */
  const configsOf = (node: Node, key = ""): unknown[] => [
    ...(node.type === "string" && /password|token|secret|authorization|(^|_)key$/.test(key)
      ? ["s3cr3t!"]
      : []),
    ...Object.entries({ ...node.properties, any: node.additionalProperties || {} }).flatMap(
      ([name, inner]) =>
        Object.keys(inner).length > 0
          ? configsOf(inner as Node, name).map((config) => ({ [name]: config }))
          : [],
    ),
    ...(node.items ? configsOf(node.items as Node, key).map((config) => [config]) : []),
    ...((node.anyOf ?? node.oneOf ?? []) as Node[]).flatMap((option) => configsOf(option, key)),
  ];
  const configs = configsOf(z.toJSONSchema(settings, { io: "input", unrepresentable: "any" }) as Node);
  expect(configs.length).toBeGreaterThan(15);
  expect(configs.filter((config) => scrubberFor(config)("s3cr3t!") !== "[hidden]")).toEqual([]);
});
