import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { parseYaml } from "../../src/config/yaml-file.js";
import { bound, describeBound, firstViolation, listsDestinations } from "../../src/model/bound.js";

const load = (text: string) => parseYaml("policy.yaml", text, bound).content;
const faultOf = (text: string, given: unknown) => firstViolation({ it: given }, { it: load(text) });

describe.each([
  {
    limit: "{ min: 17, max: 23 }",
    pass: [17, 20.5, 23],
    fail: [16.9, 23.1, "20", null, [20], NaN, Infinity],
  },
  { limit: "{ type: integer, min: 1 }", pass: [1, 40], fail: [0, 1.5, "1", 2 ** 53] },
  { limit: "{ enum: [heat, 1, true] }", pass: ["heat", 1, true], fail: ["Heat", "1", ["heat"], null] },
  { limit: "{}", pass: ["a", 1, null, { any: [1] }], fail: [Infinity, [Infinity]] },
  { limit: "{ min_length: 1, max_length: 3 }", pass: ["a", "🔥🔥🔥"], fail: ["", "abcd", 12, ["a"]] },
  {
    limit: String.raw`{ pattern: 'INV-\d{4}|draft' }`,
    pass: ["INV-2027", "draft"],
    fail: ["INV-2027\n", "xINV-2027", "INV-20270", "a draft", ["draft"]],
  },
  { limit: "{ pattern: '(a+)+' }", pass: ["aaa"], fail: [`${"a".repeat(255)}b`] },
  { limit: String.raw`{ pattern: '\S.' }`, pass: ["a😀"], fail: ["\u00a0a", "a\r", "a\u2028", "ab\n"] },
  { limit: "{ pattern: 'a*' }", pass: ["a".repeat(256)], fail: ["a".repeat(257)] },
  {
    limit: "{ items: { max: 5 }, min_items: 1, max_items: 2 }",
    pass: [[1], [5, 5]],
    fail: [[], [1, 2, 3], [1, 6], [[1]], 1, { 0: 1, length: 1 }],
  },
  {
    limit:
      "{ properties: { to: { enum: [a], required: true }, lines: { items: { properties: { n: { max: 1 } } } } } }",
    pass: [{ to: "a" }, { to: "a", lines: [{ n: 1 }, {}] }],
    fail: [
      {},
      { to: "a", cc: "b" },
      { to: "a", lines: [{ n: 2 }] },
      JSON.parse('{"to":"a","__proto__":{}}'),
      [],
      null,
    ],
  },
  {
    limit: "{ under: [/srv/notes/, /home/shared] }",
    pass: ["/srv/notes", "/srv/notes/a..b.txt", "/srv//notes/./deep/a", "/home/shared/a"],
    fail: [
      "/srv/notes-old/a",
      "/srv/notes/../other",
      "/srv/notes/link/../a",
      "/srv/notes/a\\..\\..\\b",
      "/srv/notes\\a",
      "/srv/Notes/a",
      "/srv/notes/a\0",
      "srv/notes/a",
      "~/notes",
      "/srv",
      "",
      ["/srv/notes/a"],
    ],
  },
  {
    limit: String.raw`{ under: 'C:\Notes' }`,
    pass: ["C:\\Notes\\a.txt", "c:/notes/a.txt"],
    fail: ["C:\\Notes\\..\\a", "C:\\Notes\\.. \\a", "D:\\Notes\\a", "/c:/notes/a", "C:Notes"],
  },
  {
    limit: "{ url: { hosts: [Weather.Example., bücher.example] } }",
    pass: [
      "https://weather.example",
      "HTTPS://WEATHER.example:443/a?to=b@c#d",
      "https://weather.example./",
      "https://weather%2Eexample/",
      "https://xn--bcher-kva.example/",
    ],
    fail: [
      "http://weather.example/",
      "https://weather.example:8443/",
      "https://api.weather.example/",
      "https://weather.example.other.example/",
      "https://weather.example@other.example/",
      "https://other.example@weather.example/",
      "https://weather.example\\@other.example/",
      "https://other.example/weather.example",
      "https://other.example#weather.example",
      "https://weather.example../",
      "https://wea\tther.example/",
      " https://weather.example/",
      "https:weather.example",
      "https:///weather.example",
      "//weather.example/",
      "https://short.example/x7Yz",
      ["https://weather.example/"],
      null,
    ],
  },
  {
    limit: "{ url: { hosts: [weather.example], subdomains: true, schemes: [https, mqtts], ports: [8883] } }",
    pass: [
      "https://weather.example/",
      "https://a.b.weather.example/",
      "mqtts://API.Weather%2Eexample.:8883/t",
    ],
    fail: [
      "https://badweather.example/",
      "https://a..weather.example/",
      "https://.weather.example/",
      "mqtts://weather.example:1/",
    ],
  },
  {
    limit: "{ url: { cidrs: [203.0.113.0/24, '2001:db8::/32'], hosts: ['3fff::1'] } }",
    pass: [
      "https://203.0.113.7/",
      "https://0xcb.0.28935/",
      "https://3405803783/",
      "https://[::ffff:203.0.113.7]/",
      "https://[2001:DB8::1]/",
      "https://[3fff:0::1]/",
    ],
    fail: [
      "https://198.51.100.7/",
      "https://0xc6.51.25607/",
      "https://[::ffff:198.51.100.7]/",
      "https://[3fff::2]/",
      "https://203.0.113.7.other.example/",
    ],
  },
  {
    limit: "{ email: { addresses: [Boiler@Service.example], domains: [home.example] } }",
    pass: ["boiler@service.example", "any+tag@HOME.example"],
    fail: [
      "sales@service.example",
      "a@sub.home.example",
      "a@myhome.example",
      "a@home.example, b@other.example",
      "a@home.example\nBcc: b@other.example",
      "a@home.example\n",
      "b%other.example@home.example",
      '"b@other.example"@home.example',
      "a@home.example <b@other.example>",
      "home.example",
    ],
  },
  {
    limit: "{ email: { domains: [home.example], subdomains: true } }",
    pass: ["a@mail.home.example"],
    fail: ["a@mail..home.example", "a@myhome.example"],
  },
])("$limit", ({ limit, pass, fail }) => {
  test("lets through what it lists", () => {
    for (const given of pass) expect(faultOf(limit, given)).toBeUndefined();
  });

  test("refuses all else, however it is spelled", () => {
    expect(fail.filter((given) => faultOf(limit, given) === undefined)).toEqual([]);
  });

  test("has a verdict for any JSON value, and never throws", () => {
    const bounds = { it: load(limit) };
    const anything = fc.oneof(fc.jsonValue(), fc.webUrl(), fc.emailAddress());
    fc.assert(fc.property(anything, (given) => (firstViolation({ it: given }, bounds) ?? "").length < 250));
  });
});

test("a detail names the place inside a nested value, and the bound", () => {
  expect(faultOf("{ items: { properties: { eur: { max: 5 } } } }", [{ eur: 1 }, { eur: 9 }])).toBe(
    "it[1].eur 9 is above the maximum of 5.",
  );
});

test("a detail never repeats long input, whether in a value or in a key", () => {
  const long = "🔥".repeat(50_000);
  const details = [
    faultOf("{ max_length: 5 }", long),
    faultOf("{ type: number }", { long }),
    faultOf("{ url: { hosts: [a.example] } }", `https://${long}.example`),
    firstViolation({ [long]: 1 }, {}),
  ];
  for (const detail of details) {
    expect(detail?.length).toBeLessThan(150);
    expect(detail).not.toMatch(/\p{Surrogate}/u);
  }
});

test.each([
  ["{ min: 2, max: 1 }", '"min" above its "max"'],
  ["{ items: { min_length: 2, max_length: 1 } }", 'items has a "min_length" above its "max_length"'],
  ["{ type: string, max: 5 }", "limits for a string and for a number"],
  ["{ properties: { a: { max_lenght: 5 } } }", 'Did you mean "max_length"?'],
  ["{ under: notes }", "must be an absolute path"],
  ["{ url: { schemes: [https] } }", 'needs "hosts" or "cidrs"'],
  ["{ url: { hosts: ['https://a.example'] } }", "must be a bare host"],
  ["{ url: { hosts: ['a.example:8080'] } }", "must be a bare host"],
  ["{ url: { hosts: ['*.a.example'] } }", "must be a bare host"],
  ["{ url: { cidrs: [203.0.113/24] } }", "must be a range"],
  ["{ email: { addresses: [nobody] } }", "must be one plain address"],
  ["{ pattern: 'a)|(b' }", "is not a valid regular expression"],
  ["{ pattern: '(?!admin).*' }", "Use no lookahead"],
  ["{ pattern: '.*(?<!x)' }", "Use no lookahead, lookbehind"],
  [String.raw`{ pattern: '(a*)\1' }`, "back reference"],
])("the bound %s does not load, and the error says why", (limit, words) => {
  expect(() => load(limit)).toThrow(words);
});

test.each([
  String.raw`[A-Z]{2}\d{2}[A-Z0-9]{11,30}`,
  String.raw`(?:draft|final)-\p{L}+\.(md|txt)`,
  "[(+*)]+",
])("the everyday pattern %s loads", (pattern) => expect(bound.parse({ pattern })).toEqual({ pattern }));

test("destinations are found at any depth, and plain text is none", () => {
  expect(listsDestinations({ a: load("{ url: { hosts: [a.example] } }") })).toBe(true);
  expect(
    listsDestinations({ a: load("{ items: { properties: { to: { email: { domains: [a.example] } } } } }") }),
  ).toBe(true);
  expect(listsDestinations({ url: load("{ type: string }"), b: load("{ items: { under: /srv } }") })).toBe(
    false,
  );
});

test.each([
  ["{ min: 17, max: 23 }", "17 to 23"],
  ["{ type: boolean }", "any boolean"],
  ["{ items: { under: /srv }, max_items: 3 }", "a list of (a path under /srv), at most 3 items"],
  ["{ url: { hosts: [a.example], subdomains: true } }", "a URL at a.example, *.a.example"],
  [
    "{ properties: { to: { email: { domains: [a.example] } } } }",
    "{ to: an email address: anyone at a.example }",
  ],
])("%s is described as %s", (limit, words) => {
  expect(describeBound(load(limit))).toBe(words);
});

test("editors get a schema for bounds, nested ones too", () => {
  expect(z.toJSONSchema(bound, { io: "input" }).properties).toHaveProperty("items");
});
