import { expect, test } from "vitest";
import { scrubberFor } from "../../src/wiring/log.js";
import { setpoint, testHouse } from "../support/house.js";

test("a secret is hidden in each of its spellings, wherever the config keeps it", () => {
  const scrub = scrubberFor({
    mqtt: { url: "mqtt://door:in-the-url@broker", password: 'say "a/b"', username: "visible" },
    headers: { Authorization: "Bearer in-a-header", "X-Api-Key": "in-another" },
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
