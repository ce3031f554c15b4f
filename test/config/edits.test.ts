import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { withValue } from "../../src/config/edits.js";

const FILE = `# Our house.
timezone:   UTC
rooms: # Downstairs first.
  lounge:
    name: 'Lounge' # Not "living room".
    thermostats:
      - left # By the sofa.
      # The other one sticks.
      - right # By the door.
    sensor: wall # It rules.
    windows: [bay, door] # Both.

  # The small one.
  study: { thermostats: [desk], sensor: shelf } # Seldom used.
# Prices.
periods:
  - { from: "00:00", price: 0.1 } # Night.
  - from: "17:00" # Peak.
    price: 0.4
`;

const LOUNGE = ["rooms", "lounge"];

test.each<[string[], unknown, ...[from: string, to: string][]]>([
  [[...LOUNGE, "name"], "Den: #1", ["'Lounge'", '"Den: #1"']],
  [[...LOUNGE, "sensor"], undefined, ["    sensor: wall # It rules.\n", ""]],
  [
    [...LOUNGE, "heaters"],
    ["fan", "rail"],
    ["Both.\n", "Both.\n    heaters: [ fan, rail ]\n"],
  ],
  [
    [...LOUNGE, "windows"],
    ["door", "roof"],
    ["[bay, door]", "[door, roof]"],
  ],
  [[...LOUNGE, "windows"], [], ["[bay, door]", "[]"]],
  [[...LOUNGE, "windows"], ["roof"], ["[bay, door]", "[ roof ]"]],
  [
    [...LOUNGE, "thermostats"],
    ["right", "back"],
    ["      - left # By the sofa.\n", ""],
    ["By the door.\n", "By the door.\n      - back\n"],
  ],
  [
    [...LOUNGE, "thermostats"],
    [],
    [":\n      - left # By the sofa.\n", ": []\n"],
    ["      - right # By the door.\n", ""],
  ],
  [["rooms", "study", "sensor"], undefined, [", sensor: shelf", ""]],
  [["rooms", "study", "name"], "Study, east", ["shelf", 'shelf, name: "Study, east"']],
  [["rooms", "study"], undefined, ["  study: { thermostats: [desk], sensor: shelf } # Seldom used.\n", ""]],
  [
    ["periods"],
    [
      { from: "01:00", price: 0.1 },
      { from: "17:00", price: 0.5 },
      { from: "21:00", price: 0.2 },
    ],
    ['"00:00"', '"01:00"'],
    ["0.4\n", '0.5\n  - { from: "21:00", price: 0.2 }\n'],
  ],
  [["periods"], [{ from: "17:00", price: 0.4 }], ['  - { from: "00:00", price: 0.1 } # Night.\n', ""]],
])("%j becomes %j, and no other byte changes, whatever ends the lines", (path, value, ...changes) => {
  const wanted = changes.reduce((text, [from, to]) => text.replace(from, to), FILE);
  for (const newline of ["\n", "\r\n"])
    expect(withValue(FILE.replaceAll("\n", newline), path, value)).toBe(wanted.replaceAll("\n", newline));
});

test("the last entry leaves an empty map, with the comments around it", () => {
  const text = "rooms: # Ours.\n  # attic: {}\n  den:\n    name: Den\n# The end.";
  expect(withValue(text, ["rooms", "den"], undefined)).toBe("rooms: {} # Ours.\n  # attic: {}\n# The end.");
});

test("a value that an anchor shares is changed only where no other changes with it", () => {
  const text = "a: &usual { delay: 2m, sensor: wall }\nb:\n  <<: *usual\nc: *usual # As a.\n";
  expect(withValue(text, ["b", "delay"], "5m")).toContain("  <<: *usual\n  delay: 5m\n");
  expect(withValue(text, ["c", "delay"], "5m")).toContain("c: { delay: 5m, sensor: wall } # As a.");
  expect(withValue(text, ["a", "delay"], "5m")).toBeUndefined();
  expect(withValue(text, ["a"], undefined)).toBeUndefined();
  expect(withValue(text, ["b", "sensor"], undefined)).toBeUndefined();
});

test("any value can take the place of any other, in blocks, in brackets and in JSON", () => {
  const key = fc.constantFrom("a", "b", "c");
  const scalar = fc.constantFrom<unknown>(1, 0.5, true, "on", "06:30", "x, y", "it's #1", "[", "", "Küche");
  const record = <Value>(of: fc.Arbitrary<Value>) => fc.dictionary(key, of, { noNullPrototype: true });
  const list = fc.oneof(fc.array(scalar, { maxLength: 4 }), fc.array(record(scalar), { maxLength: 3 }));
  const value = fc.oneof(scalar, list, record(fc.oneof(scalar, list, record(scalar))));
  const write = fc.constantFrom<(data: object) => string>(
    (data) => stringify(data),
    (data) => stringify(data, { indentSeq: false, indent: 4 }).trimEnd(),
    (data) => stringify(data, { collectionStyle: "flow", lineWidth: 30 }),
    (data) => `---\n${stringify(data)}...\n`,
    (data) => JSON.stringify(data, null, 2),
  );
  fc.assert(
    fc.property(
      record(value),
      key,
      fc.option(value, { nil: undefined }),
      write,
      (inner, name, next, text) => {
        const edited = withValue(text({ first: 1, inner, last: 2 }), ["inner", name], next);
        expect(parse(edited ?? "")).toEqual({ first: 1, inner: { ...inner, [name]: next }, last: 2 });
      },
    ),
    { numRuns: 500 },
  );
});
