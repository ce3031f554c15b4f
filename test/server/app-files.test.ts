import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { appFile } from "../../src/server/app-files.js";
import { scratchFolder, writeInto } from "../support/house.js";
import { servedHouse } from "./served-house.js";

const SCRIPT = "console.log('warm');".repeat(100);

function builtApp() {
  const root = scratchFolder();
  writeInto(root, "private.txt", "not for the web");
  writeInto(root, "ui/assets/app-1a2b.js", SCRIPT);
  return join(root, "ui");
}

test("the app's page comes under a policy that allows nothing inline and nothing from elsewhere", async () => {
  const page = await (await servedHouse()).stranger.send("GET", "/");
  expect(await page.text()).toMatch(/<!doctype html>/i);
  expect(Object.fromEntries(page.headers)).toMatchObject({
    "cache-control": "no-cache",
    "content-encoding": "gzip",
    "x-content-type-options": "nosniff",
  });
  const policy = page.headers.get("content-security-policy");
  expect(policy).toMatch(/^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
  expect(policy).not.toMatch(/unsafe|\*|http/);
});

test("a file is compressed for those who can read that, and not sent to those who have it", async () => {
  const ask = (headers: object) => appFile(app, "/assets/app-1a2b.js", { ...headers }) as Promise<Response>;
  const app = builtApp();
  const compressed = await ask({ "accept-encoding": "br, gzip" });
  expect(String(gunzipSync(await compressed.arrayBuffer()))).toBe(SCRIPT);
  expect(compressed.headers.get("content-type")).toMatch("text/javascript");
  expect(compressed.headers.get("cache-control")).toMatch("immutable");
  expect(await (await ask({})).text()).toBe(SCRIPT);
  expect((await ask({ "if-none-match": compressed.headers.get("etag") })).status).toBe(304);
});

test.each([
  "/../private.txt",
  "/assets/../../private.txt",
  "/..\\private.txt",
  "/assets",
  "/a\0",
  "/missing.js",
])("%j names no file of the app", async (path) =>
  expect(await appFile(builtApp(), path, {})).toBeUndefined(),
);

test("an app that has not been built says how to build it", async () => {
  await expect(appFile(builtApp(), "/", {})).rejects.toThrow("npm run build");
});
