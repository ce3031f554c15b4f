// Auditions a home's model on the light and cover sentences of github.com/allenporter/home-assistant-datasets.
// Usage: node test/bench/assist-sentences.mjs HOME DATASET_FOLDER...
import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parse } from "yaml";
import { describeMark } from "../../dist/src/agent/eval/scores.js";
import { audition } from "../../dist/src/wiring/audition/case.js";
import { loadConfig } from "../../dist/src/wiring/home-files.js";
import { median } from "./support.mjs";

const KINDS = ["light", "cover"];

const read = (path) => parse(readFileSync(path, "utf8"));
const kindOf = (entity) => entity.split(".")[0];

/** A garage door and its light share a name, and here an id must be unique. */
function idOf(entity) {
  const [kind, name] = entity.split(".");
  return kind === "light" && !name.includes("light") ? `${name}_light` : name;
}

/** What an entity's state says, in Hearthgate's values. A brightness of 0 there is only a light that is off. */
function valuesOf(entity, { state, attributes = {} }) {
  if (kindOf(entity) === "cover")
    return { position: attributes.current_position ?? (state === "open" ? 100 : 0) };
  const brightness = Math.round((100 * attributes.brightness) / 255);
  return { on: state === "on", ...(brightness > 0 && { brightness }) };
}

/** The home has the lights and covers alone. A floor is a group. */
function devicesOf({ areas, entities }, setup = {}) {
  const entries = entities
    .filter(({ id }) => KINDS.includes(kindOf(id)))
    .map((entity) => {
      const { name: room, floor } = areas.find(({ id }) => id === entity.area);
      const state = {
        ...(entity.attributes?.supported_color_modes?.includes("brightness") && { brightness: 100 }),
        ...valuesOf(entity.id, setup[entity.id] ?? entity),
      };
      const groups = floor ? [floor.toLowerCase()] : [];
      return [idOf(entity.id), { kind: kindOf(entity.id), name: entity.name, room, groups, state }];
    });
  return Object.fromEntries(entries);
}

function stepOf(say, { expect_changes, ignore_changes = {} }) {
  const changes = Object.entries(expect_changes).flatMap(([entity, wanted]) => {
    // Where a test ignores a cover's position, any opening counts as open.
    const isAnyOpening =
      wanted.state === "open" && /current_position/.test(JSON.stringify(ignore_changes[entity]));
    const values = isAnyOpening ? { position: (position) => position > 0 } : valuesOf(entity, wanted);
    return Object.entries(values).map(([name, value]) => [`${idOf(entity)} ${name}`, value]);
  });
  const ignored = Object.keys(ignore_changes).map(idOf).join("|");
  return { say, changes: Object.fromEntries(changes), mayChange: new RegExp(`^(${ignored}) brightness$`) };
}

const [home, ...folders] = process.argv.slice(2);
const { model, timeout, max_steps } = loadConfig(home).content.agent;
for (const folder of folders) {
  const marks = [];
  const paths = readdirSync(folder, { recursive: true }).filter((path) => path.endsWith(".yaml"));
  for (const path of paths.sort().map((name) => join(folder, name))) {
    const { category, tests } = read(path);
    if (!KINDS.includes(category)) continue;
    const fixtures = read(join(dirname(path), "_fixtures.yaml"));
    for (const test of tests)
      for (const say of test.sentences) {
        const setting = {
          devices: devicesOf(fixtures, test.setup),
          config: {},
          files: {},
          yesterday: [],
          today: [],
        };
        const ask = { id: say, half: "held_out", group: "single", steps: [stepOf(say, test)] };
        const { mark } = await audition({ model, timeout, max_steps }, ask, setting);
        marks.push(mark);
        console.error(describeMark(mark));
      }
  }
  const passed = marks.filter((mark) => mark.passed).length;
  const seconds = median(marks.map((mark) => mark.seconds)).toFixed(1);
  console.log(`${basename(folder)}: ${passed} of ${marks.length}, in a median of ${seconds} s`);
}
