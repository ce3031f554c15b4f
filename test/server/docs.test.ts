import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { ground } from "../../src/model/ground.js";
import { noticeEvent } from "../../src/model/notice.js";
import { LIMITS } from "../../src/server/limits.js";
import { settings } from "../../src/wiring/settings.js";
import type { Json } from "./clients.js";
import { servedHouse } from "./served-house.js";

const page = (name: string) => readFileSync(`docs/${name}.md`, "utf8");
const captures = (text: string, pattern: RegExp) =>
  [...text.matchAll(pattern)].map(([, first = ""]) => first);
const blocks = (name: string, language: string) =>
  captures(page(name), new RegExp(`\`\`\`${language}\\n(.*?)\`\`\``, "gs"));

test.each(["access", "notices"])("the config on the %s page loads", (name) => {
  expect.hasAssertions();
  for (const block of blocks(name, "yaml"))
    expect(settings.safeParse({ timezone: "UTC", ...parse(block) }).error).toBeUndefined();
});

test("the API page's examples work", async () => {
  const house = await servedHouse();
  const [body] = captures(page("api"), /-d '(.*)'/g);
  const shown = JSON.parse(blocks("api", "json")[0] ?? "", (_key, item) =>
    item === "…" ? expect.any(String) : item,
  );
  expect(await house.as("member").post("/v1/actions", body)).toMatchObject(shown);

  const phone = await house.socket();
  for (const line of (blocks("api", "jsonl")[0] ?? "").trim().split("\n"))
    phone.socket.send(line.replace("hg_…", house.owner.token));
  await phone.hears("kill.changed", { engaged: true });
});

test("the manual has every route of the OpenAPI document, and no other", async () => {
  const { paths } = await (await servedHouse()).stranger.get("/openapi.json");
  const served = Object.entries<Json>(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.replace(/\{(\w+)\}/g, ":$1")}`),
  );
  const listed = captures(
    ["api", "access", "notices"].map(page).join("\n"),
    /^\|[^|]*\| `((?:GET|POST|PUT|DELETE) \S+)`/gm,
    // Only a whole daemon serves these, so their own test looks for them.
  ).filter((route) => !route.includes("/v1/setup"));
  expect(listed.sort()).toEqual([...served, "GET /healthz", "GET /metrics", "GET /openapi.json"].sort());
});

test("the manual has every kind of notice", () => {
  const kinds = page("notices").split("## Kinds")[1]?.split("##")[0] ?? "";
  expect(captures(kinds, /^\| `(\w+)`/gm).sort()).toEqual(noticeEvent.options.toSorted());
});

test("the manual has every type of ground", () => {
  const listed = /Its `type` is (.*?)\./s.exec(page("api"))?.[1] ?? "";
  expect(captures(listed, /`(\w+)`/g).sort()).toEqual(
    ground.options.map(({ shape }) => shape.type.value).sort(),
  );
});

test("the manual states every limit", () => {
  const written = (name: string, limit: number) => {
    if (name === "burstSeconds") return `bursts of ${limit * LIMITS.switchCallsPerSecond}`;
    if (name.endsWith("Ms")) return `${limit / 1000} s`;
    if (!/bytes/i.test(name)) return limit.toLocaleString("en");
    return limit >= 2 ** 20 ? `${limit / 2 ** 20} MiB` : `${limit / 2 ** 10} KiB`;
  };
  for (const [name, limit] of Object.entries(LIMITS))
    expect(page("api"), name).toContain(` ${written(name, limit)}`);
});
