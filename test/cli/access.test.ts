import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { URI } from "otpauth";
import { expect, test } from "vitest";
import { CLOSE_UNAUTHORIZED } from "../../src/model/api.js";
import { httpClient, openSocket } from "../server/clients.js";
import { codeOf } from "../server/served-house.js";
import { processHome } from "../support/process.js";

const actions = {
  "variable.set": { tier: 3, step_up: true, undo: "restore", params: { value: { type: "boolean" } } },
};

test("from a shell: let people in, approve with a code, revoke, and stop the house after a crash", async () => {
  const home = await processHome(
    { variables: { away: { initial: false } } },
    { "policies/home.yaml": { actions } },
  );
  const script = await home.token("viewer", "script");
  await home.start();
  const data = join(home.directory, "data");
  expect(statSync(join(data, "shell.json")).mode & 0o077).toBe(0);

  const link = await home.cli("pair", "anna");
  expect(link.stderr).toMatch("works only on this machine");
  const code = codeOf({ url: link.stdout.trim() });
  const { token, role } = await httpClient(() => home.url).post("/pair", { code });
  expect(role).toBe("owner");

  const anna = httpClient(() => home.url, token);
  const codes = URI.parse((await home.cli("token", "totp", "anna")).stdout.trim());
  const { approval_id } = await anna.act({ action: "variable.set", device: "away", params: { value: true } });
  expect(await anna.post(`/v1/approvals/${approval_id}/approve`, { code: codes.generate() })).toMatchObject({
    outcome: "executed",
  });
  expect((await home.cli("undo", "away")).stdout).toMatch("Put back Away: off.");

  const socket = await openSocket(home.url, script);
  await home.cli("token", "revoke", "script");
  expect(await socket.closed).toBe(CLOSE_UNAUTHORIZED);

  await home.stop("SIGKILL");
  expect((await home.cli("token", "list")).stdout).toMatch(/^NAME .*\nanna +owner +[\d-]+ +shell +code\n$/);
  expect(await home.cli("kill", "--reason", "crashed")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching("is stored"),
  });
  await home.start();
  expect(await home.cli("status")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/ENGAGED by shell since .*: crashed/),
  });

  const files = readdirSync(data, { withFileTypes: true }).filter((entry) => entry.isFile());
  const written = home.log + files.map(({ name }) => readFileSync(join(data, name), "latin1")).join();
  expect([script, token, code].filter((secret) => written.includes(secret))).toEqual([]);
}, 180_000);
