import { type ChildProcessByStdio, spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import type { Clock } from "../../model/clock.js";
import { CallError, messageOf } from "../../model/errors.js";
import { isRecord, parseJson } from "../../model/json.js";
import { NotSentError } from "../client.js";
import { linesOf } from "../lines.js";
import { serverEnvironment } from "../server-environment.js";
import { type Id, isId, type Message, serialise, type ToolCall } from "./messages.js";

/** A message from the server, with the line that it came in, so that the host gets the very same text. */
export interface Received {
  message: Message;
  line: string;
}

export interface ToolServerOptions {
  command: readonly [string, ...string[]];
  environment: NodeJS.ProcessEnv;
  /** How long a tool may take. */
  timeoutMs: number;
  clock: Clock;
  warn(text: string): void;
}

const EXIT_GRACE_MS = 1000;

/** The guarded MCP server: a child process, whose answers are matched to tool calls by id. */
export class ToolServer {
  /** Resolves to its exit code, once all that it wrote has been read. */
  readonly ended: Promise<number>;
  private readonly child: ChildProcessByStdio<Writable, Readable, null>;
  private readonly waiting = new Map<Id, (answer: Received | Error) => void>();

  constructor(
    private readonly options: ToolServerOptions,
    onMessage: (received: Received) => void,
  ) {
    const [program, ...programArguments] = options.command;
    const env = serverEnvironment(options.environment);
    this.child = spawn(program, programArguments, { env, stdio: ["pipe", "pipe", "inherit"] });
    // A write to a server that has died fails, which its exit says better.
    this.child.stdin.on("error", () => {});
    this.ended = this.watch(onMessage);
  }

  send(message: Message): void {
    this.child.stdin.write(`${serialise(message)}\n`);
  }

  /** It throws a `NotSentError` if the server cannot have seen the call, and any other error if it may have. */
  call(id: Id, params: ToolCall, cancelled?: AbortSignal): Promise<Received> {
    if (!this.child.stdin.writable)
      return Promise.reject(new NotSentError("Not done: the server has ended."));
    return new Promise((resolve, reject) => {
      const settle = (answer: Received | Error): void => {
        stopTimer();
        this.waiting.delete(id);
        if (answer instanceof Error) reject(answer);
        else resolve(answer);
      };
      const giveUp = (reason: string): void => {
        if (this.waiting.get(id) !== settle) return;
        this.send({ method: "notifications/cancelled", params: { requestId: id, reason } });
        settle(new Error(reason));
      };
      const stopTimer = this.options.clock.after(this.options.timeoutMs, () =>
        giveUp("The server did not answer in time."),
      );
      cancelled?.addEventListener("abort", () => giveUp(String(cancelled.reason)));
      this.waiting.set(id, settle);
      this.send({ id, method: "tools/call", params });
    });
  }

  /** Closes its input, as the protocol asks, and only then turns to signals. */
  stop(): void {
    this.child.stdin.end();
    setTimeout(() => this.child.kill("SIGTERM"), EXIT_GRACE_MS).unref();
    setTimeout(() => this.child.kill("SIGKILL"), 2 * EXIT_GRACE_MS).unref();
  }

  private async watch(onMessage: (received: Received) => void): Promise<number> {
    const reading = this.read(onMessage).catch(() => {});
    try {
      const [code] = await once(this.child, "exit");
      // A process that the server started may keep the pipe open for good.
      setTimeout(() => this.child.stdout.destroy(), EXIT_GRACE_MS).unref();
      await reading;
      return code ?? 1;
    } catch (error) {
      throw new CallError("invalid", `The server cannot be started: ${messageOf(error)}.`);
    } finally {
      for (const settle of this.waiting.values()) settle(new Error("The server ended before it answered."));
    }
  }

  private async read(onMessage: (received: Received) => void): Promise<void> {
    for await (const line of linesOf(this.child.stdout)) {
      const message: unknown = line && parseJson(line);
      if (line === undefined || !isRecord(message) || message.jsonrpc !== "2.0") {
        this.options.warn(
          `The server wrote a line that is no message: ${line?.slice(0, 200) ?? "it is too long"}`,
        );
        continue;
      }
      // The server's own requests have ids too, and those may equal the host's.
      const settle = message.method === undefined && isId(message.id) && this.waiting.get(message.id);
      (settle || onMessage)({ message, line });
    }
  }
}
