import { describe, expect, test, vi } from "vitest";
import type { ActionHandler } from "../../src/model/handler.js";
import { MEMBER, OWNER, testHouse, verdict } from "../support/house.js";

const live = { tier: 1, dry_run: false, params: { text: { type: "string" } } };
const done = async () => ({ status: "done" }) as const;
const note = (text = "milk", id?: string) => ({ id, action: "note", params: { text } });

async function handledHouse(handlers: Record<string, ActionHandler>, actions = {}) {
  const house = await testHouse({ actions });
  for (const [name, handler] of Object.entries(handlers)) {
    house.addService({ handlers: (action) => (action === name ? handler : undefined) });
  }
  return house;
}

describe("a read", () => {
  const look = { read: true, run: async () => ({ status: "done", data: { secret: 1 } }) as const };

  test("needs no policy, passes the switch and a full disk, and is no activity", async () => {
    const house = await handledHouse({ look });
    await house.controls.engage(OWNER);
    house.failWrites();
    expect(await house.agent().submit({ action: "look", params: {} })).toMatchObject({
      outcome: "observed",
      reason: "ok",
      tier: 0,
      detail: "Done.",
      data: { secret: 1 },
    });
    house.failWrites(false);
    await house.advance("2s");
    expect([house.view.activity({}).length, house.view.activity({ reads: true }).length]).toEqual([0, 1]);
  });

  test("gives its answer to its caller alone, and keeps it only for a retry by id", async () => {
    const house = await handledHouse({ look });
    const heard = vi.fn();
    house.core.events.on("action.updated", heard);
    const plain = await house.agent().submit({ action: "look", params: {} }, { group: "turn" });
    await house.agent().submit({ id: "again", action: "look", params: {} });
    expect((await house.agent().submit({ id: "again", action: "look", params: {} })).data).toEqual({
      secret: 1,
    });
    expect(
      JSON.stringify([heard.mock.calls, house.view.action(plain.id), house.core.audit.query({})]),
    ).not.toContain("secret");
    expect(await house.controls.undoGroup(OWNER, "turn")).toEqual([]);
  });
});

describe("an action with no device", () => {
  const policy = { note: { ...live, undo: "not_needed" } };

  test("is run by its handler, which learns who asks and what they have read", async () => {
    const run = vi.fn(async () => ({ status: "done", detail: "Noted.", data: 7 }) as const);
    const house = await handledHouse({ note: { run } }, policy);
    const result = await house.agent().submit(note(), { group: "turn" });
    expect(house.view.action(result.id)).toMatchObject({ outcome: "executed", detail: "Noted.", data: 7 });
    expect([result.undo_until, result.before]).toEqual([undefined, undefined]);
    const taint = [{ origin: "a file", excerpt: "" }];
    await house.controls.approve(OWNER, (await house.agent().submit(note(), { taint })).approval_id ?? "");
    expect(run.mock.calls).toMatchObject([
      [
        { id: result.id, params: { text: "milk" }, group: "turn", tainted: false, taint: [] },
        { aborted: true },
      ],
      [{ source: { name: "agent" }, tainted: true, taint }, {}],
    ]);
  });

  test("fails with no handler, or if its handler refuses", async () => {
    const house = await handledHouse({}, policy);
    expect(await house.rule().submit(note())).toMatchObject({
      outcome: "failed",
      reason: "unavailable",
      detail: "Nothing here can carry out note.",
    });
    house.addService({ handlers: () => ({ run: async () => ({ status: "refused", detail: "Full." }) }) });
    expect(verdict(await house.rule().submit(note()))).toBe("failed/connector_error");
  });

  test.each([
    [undefined, "10s"],
    [2000, "2s"],
  ])("has a hard timeout (%s ms), and holds up no other", async (timeoutMs, words) => {
    const house = await handledHouse({ note: { timeoutMs, run: () => new Promise(() => {}) } }, policy);
    const answers = Promise.all([house.rule().submit(note()), house.rule().submit(note())]);
    await house.advance(words);
    const timeout = {
      outcome: "unconfirmed",
      detail: `It did not confirm within ${words}. It may still happen.`,
    };
    expect(await answers).toMatchObject([timeout, timeout]);
  });

  test("is denied by its handler's own bounds, or if they throw", async () => {
    const check = ({ text }: Record<string, unknown>) => (text === "long" ? "Too long." : JSON.parse("{"));
    const house = await handledHouse({ note: { check, run: done } }, policy);
    expect(await house.rule().submit(note("long"))).toMatchObject({ reason: "bounds", detail: "Too long." });
    expect((await house.rule().submit(note())).detail).toMatch(/^Its parameters could not be checked/);
  });

  test("waits for whom its handler names, whatever the policy says", async () => {
    const house = await handledHouse({ note: { approver: "owner", run: done } }, policy);
    const { approval_id = "", tier } = await house.owner.submit(note());
    expect(tier).toBe(3);
    await expect(house.controls.approve(MEMBER, approval_id)).rejects.toMatchObject({ fault: "forbidden" });
    expect(verdict(await house.agent().submit(note(), { unattended: true }))).toBe("denied/tier");
  });

  test("is restored by its handler, newest first, unless it sees a conflict", async () => {
    let text = "";
    const house = await handledHouse(
      {
        note: {
          check: (params) => (params.text ? undefined : "It needs text."),
          run: async ({ params }) => {
            text = String(params.text);
            return done();
          },
          undo: {
            capture: () => ({ was: text }),
            conflicts: ({ params }) => params.text !== text,
            restore: async ({ params }) => {
              text = String(params.was);
              return done();
            },
          },
        },
      },
      { note: { ...live, undo: "restore" } },
    );
    const first = await house.rule().submit(note("milk"), { group: "run" });
    await house.rule().submit(note("eggs"), { group: "run" });
    expect(verdict(await house.controls.undo(OWNER, first.id))).toBe("denied/undo_conflict");
    expect((await house.controls.undoGroup(OWNER, "run")).map(verdict)).toEqual([
      "executed/ok",
      "executed/ok",
    ]);
    expect(text).toBe("");
  });

  test("cannot run by itself if its policy says restore and its handler cannot", async () => {
    const house = await handledHouse({ note: { run: done } }, { note: { ...live, undo: "restore" } });
    const proposal = await house.rule().submit(note());
    expect(verdict(proposal)).toBe("proposed/no_undo");
    expect((await house.controls.approve(OWNER, proposal.approval_id ?? "")).undo_until).toBeUndefined();
  });

  test("is compensated with values taken from the request", async () => {
    const run = vi.fn(done);
    const params = { text: { param: "text" }, shelf: { param: "shelf" }, why: "undo", how: { softly: true } };
    const house = await handledHouse(
      { note: { run: done }, erase: { run } },
      {
        note: { ...live, params: { ...live.params, shelf: { min: 0 } }, undo: { action: "erase", params } },
        erase: { tier: 3, params: { ...live.params, why: { type: "string" }, how: { type: "object" } } },
      },
    );
    await house.rule().submit(note("milk", "one"));
    expect(verdict(await house.controls.undo(OWNER, "one"))).toBe("executed/ok");
    expect(run.mock.calls).toMatchObject([
      [{ reversalOf: "one", params: { text: "milk", why: "undo", how: { softly: true } } }, {}],
    ]);
  });
});
