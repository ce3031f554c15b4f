import { describe, expect, test } from "vitest";
import type { SendOutcome } from "../../src/model/connector.js";
import type { State } from "../../src/model/kinds.js";
import { connect, connected } from "./bench.js";

/** The password or token of every fake. */
export const SECRET = "open-sesame-7291";

/** A protocol-faithful fake of a device, with whatever stands between it and the daemon. */
export interface Peer {
  /** The config's sections, with one device named `subject`. */
  config: object;
  /** Each command that reached it. Reads are not commands. */
  commands: unknown[];
  /** With `hang` it takes a command, does nothing and never answers. With `refuse` it says no in its own way. */
  behaviour: "obey" | "refuse" | "hang";
  /** Cuts the link, and keeps it cut. */
  drop(): Promise<void>;
  restore(): Promise<void>;
  /** Sends, or answers the next reads with, this text in place of its state. Undefined ends that. */
  babble(text: string | undefined): void;
}

export interface Contestant {
  /** It must close itself when the test ends. */
  start(): Promise<Peer>;
  /** Two commands. The first differs from the state at the start, and the second from the first. */
  commands: readonly [State, State];
  /** What `send` gives for a refusal: `sent` where the protocol has no way to say no. */
  refusal: SendOutcome["status"];
  /** `bridge` where the protocol has no report for a value that did not change. */
  repeatConfirmedBy?: "bridge";
}

const RUBBISH = ["<html>502</html>", '{"half": ', "\u0000\u0001", "[".repeat(5000), "x".repeat(300_000)];

/** What every connector promises. */
export function conformance(
  name: string,
  { start, commands: [first, second], refusal, repeatConfirmedBy }: Contestant,
) {
  const begin = async () => {
    const peer = await start();
    const bench = await connected(peer.config);
    await bench.until(() => Object.keys(first).every((property) => property in bench.state));
    await bench.pass(1000);
    return { peer, bench };
  };

  describe(`${name} conforms`, () => {
    test("starting only reads, and a command is confirmed by the device's own report", async () => {
      const { peer, bench } = await begin();
      expect(peer.commands).toEqual([]);
      expect(bench.state).not.toMatchObject(first);
      expect(await bench.send(first)).toMatchObject({ confirmedBy: "device" });
      expect(await bench.send(second)).toMatchObject({ confirmedBy: "device" });
      expect(bench.warnings()).toEqual([]);
    });

    test("a value that the device already has is sent and confirmed like any other", async () => {
      const { peer, bench } = await begin();
      await bench.send(first);
      await bench.pass(1000);
      const sent = peer.commands.length;
      expect(await bench.send(first)).toMatchObject({ confirmedBy: repeatConfirmedBy ?? "device" });
      await bench.until(() => peer.commands.length > sent);
    });

    test("a refused command is never confirmed", async () => {
      const { peer, bench } = await begin();
      peer.behaviour = "refuse";
      expect(await bench.send(first)).toMatchObject({ status: refusal, confirmedBy: undefined });
      expect(bench.available).toBe(true);
    });

    test("a hung command is neither confirmed, failed nor repeated, and does not lose the device", async () => {
      const { peer, bench } = await begin();
      peer.behaviour = "hang";
      const { status, confirmedBy } = await bench.send(first);
      expect(["sent", "unknown"]).toContain(status);
      expect(confirmedBy).toBeUndefined();
      const sent = peer.commands.length;
      peer.behaviour = "obey";
      await bench.pass(20_000);
      expect(peer.commands).toHaveLength(sent);
      expect(bench.available).toBe(true);
      expect(await bench.send(first)).toMatchObject({ confirmedBy: "device" });
    });

    test("across a drop and a restart it keeps no command, logs once each way, and shows no secret", async () => {
      const { peer, bench } = await begin();
      await peer.drop();
      await bench.until(() => !bench.available);
      const outcome = await bench.send(first);
      expect(outcome).toMatchObject({ status: "not_sent" });
      await bench.pass(30_000);

      await peer.restore();
      await bench.until(() => bench.available);
      await bench.pass(10_000);
      expect(peer.commands).toEqual([]);
      expect(bench.warnings()).toEqual([expect.stringContaining("is away")]);
      expect(bench.logs.filter(({ msg }) => msg.includes("is back"))).toHaveLength(1);
      expect(await bench.send(first)).toMatchObject({ confirmedBy: "device" });
      expect(JSON.stringify([bench.logs, outcome])).not.toContain(SECRET);
    });

    test("it starts without its peer, and a command cut off in flight is not sent again", async () => {
      const peer = await start();
      await peer.drop();
      const bench = await connect(peer.config);
      await bench.until(() => bench.warnings().length > 0);
      await peer.restore();
      await bench.until(() => Object.keys(first).every((property) => property in bench.state));

      peer.behaviour = "hang";
      const sending = bench.send(first);
      await expect.poll(() => peer.commands.length, { interval: 1 }).toBeGreaterThan(0);
      await peer.drop();
      expect(["sent", "unknown"]).toContain((await sending).status);
      await bench.until(() => !bench.available);
      const sent = peer.commands.length;
      peer.behaviour = "obey";
      await peer.restore();
      await bench.until(() => bench.available);
      await bench.pass(10_000);
      expect(peer.commands).toHaveLength(sent);
      expect(bench.state).not.toMatchObject(first);
    });

    test("rubbish changes nothing, and is not logged again and again", async () => {
      const { peer, bench } = await begin();
      const before = { ...bench.state };
      const babble = async () => {
        for (const text of RUBBISH) {
          peer.babble(text);
          await bench.pass(3000);
        }
      };
      await babble();
      await bench.until(() => bench.warnings().length > 0);
      await babble();
      const warnings = bench.warnings();
      expect(warnings).toEqual([...new Set(warnings)]);
      expect(warnings.length).toBeLessThanOrEqual(2);
      expect(bench.state).toEqual(before);
      peer.babble(undefined);
      await bench.pass(3000);
      expect(await bench.send(first)).toMatchObject({ confirmedBy: "device" });
    });
  });
}
