import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { KIND_NAMES } from "../../src/model/kinds/index.js";
import { fountainHome, registerFountain } from "../support/fountain.js";
import { scratchFolder, writeInto } from "../support/house.js";

test("the door, the policy and live state name no kind", () => {
  const kinds = `(${KIND_NAMES.join("|")})`;
  const named = new RegExp(`["'\`]${kinds}(\\.set)?["'\`]|KINDS\\.|kinds/${kinds}\\.js`);
  const files = ["door", "policy", "home"].flatMap((folder) =>
    readdirSync(`src/${folder}`, { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(".ts"))
      .map((name) => `src/${folder}/${name}`),
  );
  const code = (file: string) => readFileSync(file, "utf8").replace(/\/\*.*?\*\/|\/\/[^\n]*/gs, "");
  expect(files).not.toEqual([]);
  expect(files.filter((file) => named.test(code(file)))).toEqual([]);
});

test("a new kind, from one file and one line, gets bounds, undo, leases and an agent's tool", async () => {
  registerFountain();
  const { OWNER, testHouse, verdict } = await import("../support/house.js");
  const { deviceTools } = await import("../../src/agent/tools/devices.js");
  const { shellyDevice } = await import("../../connectors/shelly/settings.js");
  const house = await testHouse(fountainHome);
  const pond = house.device("pond");
  const set = (params: Record<string, unknown>, lease?: string) =>
    house.owner.submit({ action: "fountain.set", device: "pond", params, for: lease });

  for (const denied of [set({ height: 0 }), set({ height: 5 }), set({ height: 3 }, "2h")])
    expect(verdict(await denied)).toBe("denied/bounds");

  await house.controls.undo(OWNER, (await set({ height: 3.2 })).id);
  expect(pond.received).toEqual([{ height: 3 }, { height: 2 }]);

  await set({ jet: "spray" });
  await house.advance("9m");
  expect(pond.state.jet).toBe("spray");
  await house.advance("2m");
  expect(pond.state.jet).toBe("still");

  expect(
    deviceTools({ home: house.core.home, view: house.view, rooms: () => [], timeZone: "UTC" }),
  ).toMatchObject([
    { name: "fountain_set", description: "Run a fountain. pond: jet still or spray, height 1 to 4 m." },
  ]);
  expect(shellyDevice.shape.kind.options).not.toContain("fountain");

  await set({ jet: "spray" });
  await house.stopCleanly();
  expect(pond.state.jet).toBe("still");
});

test("a kind does not compile until what keeps it safe is decided", async () => {
  const { default: ts } = await import("typescript");
  const safety = ["defaults", "forced", "rest", "putBackOnStop", "gridDraw"];
  const directory = scratchFolder();
  writeInto(
    directory,
    "kind.mts",
    [
      `import type { KindDefinition } from ${JSON.stringify(resolve("src/model/kinds/definition.js"))};`,
      ...safety.map((key) => `({}) as Omit<KindDefinition, "${key}"> satisfies KindDefinition;`),
    ].join("\n"),
  );
  const file = join(directory, "kind.mts");
  const program = ts.createProgram([file], { strict: true, module: ts.ModuleKind.NodeNext, types: [] });
  const missing = program
    .getSemanticDiagnostics(program.getSourceFile(file))
    .map(
      ({ messageText }) => /'(\w+)' is missing/.exec(ts.flattenDiagnosticMessageText(messageText, " "))?.[1],
    );
  expect(missing).toEqual(safety);
});
