import { execFile } from "node:child_process";
import { readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { parseYaml } from "../../src/config/yaml-file.js";
import { policyFile } from "../../src/model/policy.js";
import { OWNER, scratchFolder } from "../support/house.js";
import { PROGRAM } from "../support/process.js";
import { desktopHost, FILESYSTEM_SERVER, notesHouse } from "./desktop.js";
import { toolServer } from "./host.js";
import { EXAMPLES, example, gatewayHouse } from "./house.js";

function node(nodeArguments: string[], env: NodeJS.ProcessEnv = {}) {
  const running = promisify(execFile)(process.execPath, nodeArguments, { env });
  running.child.stdin?.end();
  return running.catch((error) => error);
}

test("the official client drives the official filesystem server through the proxy", async () => {
  const { house, notes, client } = await notesHouse();
  const [list, moved] = [join(notes, "list.txt"), join(notes, "moved.txt")];
  const call = (name: string, values: Record<string, unknown>) =>
    client.callTool({ name, arguments: values });
  writeFileSync(list, "Milk");
  expect(client.getServerVersion()?.name).toContain("filesystem");
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain("write_file");
  expect(await call("read_text_file", { path: list })).toMatchObject({ content: [{ text: "Milk" }] });
  expect(await call("read_text_file", { path: `${notes}/../list.txt` })).toMatchObject({ isError: true });

  const write = call("write_file", { path: list, content: "Bread" });
  await house.card();
  expect(readFileSync(list, "utf8")).toBe("Milk");
  await house.approve();
  expect((await write).isError).toBeFalsy();
  expect(house.outcomes("mcp.files.write_file")).toEqual(["executed"]);

  await call("move_file", { source: list, destination: moved });
  expect(readFileSync(moved, "utf8")).toBe("Bread");
  const [move] = house.view.activity({ action: "mcp.files.move_file" });
  await expect.poll(async () => (await house.controls.undo(OWNER, move?.id ?? "")).outcome).toBe("executed");
  expect(readFileSync(list, "utf8")).toBe("Bread");
});

test.each(["legacy", { pin: "2026-07-28" }] as const)(
  "a desktop host (%j) reaches the house over stdio, and is told when the daemon is away",
  async (mode) => {
    const house = await gatewayHouse();
    const client = await desktopHost(
      "house",
      {
        "http://127.0.0.1:8470": house.url,
        AGENT_TOKEN: house.as("agent").token,
      },
      { versionNegotiation: { mode } },
    );
    const read = () => client.callTool({ name: "home_read", arguments: {} });
    expect(await read()).toMatchObject({ isError: false });
    await house.stop();
    await expect(read()).rejects.toThrow("Hearthgate gave no answer");
    await house.start();
    expect(await read()).toMatchObject({ isError: false });
  },
);

test("mcp-policy drafts a file that loads, with the filesystem server's every tool at tier 3", async () => {
  const server = [process.execPath, FILESYSTEM_SERVER, realpathSync(scratchFolder())];
  const { stdout } = await node([PROGRAM, "mcp-policy", "--name", "files", "--", ...server]);
  const { actions } = parseYaml("files.yaml", stdout, policyFile).content;
  expect(new Set(Object.values(actions).map(({ tier }) => tier))).toEqual(new Set([3]));
  expect(actions["mcp.files.write_file"]?.params?.path).toEqual({ type: "string", required: true });
});

test.each([
  [{}, ["--", "node"], "Set HEARTHGATE_TOKEN"],
  [{ HEARTHGATE_TOKEN: "a" }, ["--wait", "10", "--", "node"], "--wait must be a duration"],
  [{ HEARTHGATE_TOKEN: "a" }, ["--url", "pi:8470", "--", "node"], "Write an address"],
  [{ HEARTHGATE_TOKEN: "a" }, ["--name", "a.b", "--", "node"], "Use letters"],
  [{ HEARTHGATE_TOKEN: "a" }, ["--", "./no-such-server"], "The server cannot be started"],
])("mcp-proxy with %j and %j says what is wrong, on stderr", async (env, flags, words) => {
  const ended = await node([PROGRAM, "mcp-proxy", ...flags], env);
  expect(ended).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(words) });
  expect(ended.stderr).not.toContain("    at ");
});

test("the proxy loads no package but the command line's, which is what keeps its start short", async () => {
  const flags = ["--wait", "1m", "--", ...toolServer().command];
  const { stderr } = await node([PROGRAM, "mcp-proxy", ...flags], {
    HEARTHGATE_TOKEN: "a",
    NODE_DEBUG: "esm",
  });
  const packages = [...stderr.matchAll(/Storing file:\S*\/node_modules\/([^/]+)/g)].map(([, name]) => name);
  expect(new Set(packages)).toEqual(new Set(["commander"]));
});

test("the manual's program imports the package, waits for the tap, and pays once", async () => {
  const house = await gatewayHouse(example("litellm-policy.yaml"));
  const environment = { HEARTHGATE_URL: house.url, HEARTHGATE_TOKEN: house.as("gateway").token };
  const program = node([join(EXAMPLES, "guard.mjs")], environment);
  await house.approve();
  expect((await program).stdout).toBe("Paying 49.99\n");
  expect(house.outcomes("mcp.shop.send_payment")).toEqual(["executed"]);
});

test("the manual shows the example files as they are, and its policies load", () => {
  const manual = readFileSync(join(EXAMPLES, "../../gateways.md"), "utf8");
  for (const name of ["desktop-host.json", "files-policy.yaml", "guard.mjs"])
    expect(manual).toContain(readFileSync(join(EXAMPLES, name), "utf8"));
  const policies = [...manual.matchAll(/```yaml\n(.*?)```/gs)].map(([, text = ""]) =>
    policyFile.parse(parse(text)),
  );
  expect(policies).toHaveLength(2);
});
