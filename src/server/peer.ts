import { setMaxListeners } from "node:events";
import type { WebSocket } from "ws";
import { CLOSE_UNAUTHORIZED, calls } from "../model/api.js";
import type { Command } from "../model/command.js";
import { CallError } from "../model/errors.js";
import { isRecord, parseJson } from "../model/json.js";
import type { Caller } from "../model/source.js";
import { type Session, WRONG_TOKEN, worksSwitch } from "./admission.js";
import { checkInput } from "./input.js";
import { LIMITS } from "./limits.js";
import { answer, UnknownMethodError } from "./rpc.js";
import type { TransportParts } from "./transport.js";

/** No token has this name. It is apart from the lane of wrong tokens, since each phone signs in through it. */
const ANONYMOUS_LANE = "(sockets)";

/** One open WebSocket. */
export class Peer {
  private session?: Session;
  private isTurnedAway = false;
  private readonly gone = new AbortController();
  private readonly openedMs: number;
  private heardMs: number;
  private pingedMs: number;
  /** The largest answer since the socket last had nothing unsent. */
  private answerBytes = 0;
  /** How many of its messages wait for their turn, and where. */
  private waiting = 0;
  private lane = ANONYMOUS_LANE;

  constructor(
    private readonly socket: WebSocket,
    private readonly parts: TransportParts,
    private readonly onAuth: (caller: Caller) => void,
  ) {
    const { clock, log } = parts;
    this.openedMs = this.heardMs = this.pingedMs = clock.monotonic();
    // Every call that is under way may listen.
    setMaxListeners(0, this.gone.signal);
    socket.on("error", (error) => log.debug({ err: error }, "A socket broke the protocol"));
    socket.on("close", () => this.gone.abort());
    socket.on("pong", () => {
      this.heardMs = clock.monotonic();
    });
    socket.on("message", (bytes: Buffer) => this.receive(bytes));
  }

  /** Undefined before `auth`. */
  get caller(): Caller | undefined {
    return this.session?.caller;
  }

  /** Never waits: a reader that has fallen far behind is dropped, and catches up when it returns. */
  send(text: string): void {
    if (this.isFarBehind()) this.drop();
    else if (!this.closeIfRevoked()) this.socket.send(text);
  }

  /** Called once a second. */
  check(): void {
    const nowMs = this.parts.clock.monotonic();
    const isLate = !this.session && nowMs - this.openedMs >= LIMITS.greetingMs;
    // Pongs pile up too, and do not pass through `send`.
    if (isLate || this.isFarBehind() || nowMs - this.heardMs >= LIMITS.silenceMs) this.drop();
    else if (!this.closeIfRevoked() && nowMs - this.pingedMs >= LIMITS.pingMs) {
      this.pingedMs = nowMs;
      this.socket.ping();
    }
  }

  /** With a code, what has been sent still arrives. */
  drop(closeCode?: number): void {
    if (closeCode === undefined) this.socket.terminate();
    else this.socket.close(closeCode);
    // Its answer to the close has to be read.
    this.socket.resume();
  }

  /** One large answer may still be on its way, or a phone could never get past its snapshot. */
  private isFarBehind(): boolean {
    return this.socket.bufferedAmount > LIMITS.unsentBytes + this.answerBytes;
  }

  private reply(text: string): void {
    const bytes = Buffer.byteLength(text);
    this.answerBytes = Math.max(bytes, this.socket.bufferedAmount > 0 ? this.answerBytes : 0);
    this.send(text);
    if (this.isTurnedAway) this.socket.close(CLOSE_UNAUTHORIZED, WRONG_TOKEN);
  }

  private closeIfRevoked(): boolean {
    if (!this.session || this.session.isValid()) return false;
    this.socket.close(CLOSE_UNAUTHORIZED, WRONG_TOKEN);
    this.gone.abort();
    return true;
  }

  private receive(bytes: Buffer): void {
    if (this.socket.readyState !== this.socket.OPEN) return;
    const { turns, clock } = this.parts;
    this.heardMs = clock.monotonic();
    if (this.isPress(bytes)) {
      turns.jump(() => this.start(bytes));
      return;
    }
    // Its calls stay in order, also when the first of them is `auth`.
    if (this.waiting++ === 0) this.lane = this.caller?.name ?? ANONYMOUS_LANE;
    const waits = turns.take(this.lane, () => {
      if (--this.waiting === 0 && this.socket.isPaused) this.socket.resume();
      this.start(bytes);
    });
    // What it sends meanwhile stays in the network's buffers, and out of our memory.
    if (waits) this.socket.pause();
  }

  private isPress(bytes: Buffer): boolean {
    if (!this.caller || bytes.length > LIMITS.tokenlessBytes || !bytes.includes('"kill.')) return false;
    const message = parseJson(bytes.toString());
    return (
      isRecord(message) && worksSwitch(this.caller, typeof message.method === "string" ? message.method : "")
    );
  }

  private start(bytes: Buffer): void {
    const { admission, clock, log } = this.parts;
    if (this.caller) admission.weigh(this.caller, bytes.length);
    answer(bytes, {
      call: (method, params) => this.call(method, params),
      reply: (text) => this.reply(text),
      weigh: (text) => this.caller && admission.weigh(this.caller, Buffer.byteLength(text)),
      canAfford: (count) => !this.caller || admission.canAfford(this.caller, count),
      isUrgent: (method) => this.caller !== undefined && worksSwitch(this.caller, method),
      maxBytes: this.caller ? LIMITS.messageBytes : LIMITS.tokenlessBytes,
      clock,
      log,
    }).catch((error: unknown) => log.error({ err: error }, "A socket's call could not be answered"));
  }

  private call(method: string, params: unknown): unknown {
    if (method === "auth") return this.authenticate(params);
    if (!this.session) throw new CallError("unauthorized", "The first call must be auth { token }.");
    if (this.closeIfRevoked()) throw new CallError("unauthorized", WRONG_TOKEN);
    const command = this.parts.table.commands.find(({ name }) => name === method);
    if (!command) throw new UnknownMethodError("not_found", "There is no such method.");
    return this.run(command, params, this.session.caller);
  }

  private run(command: Command, params: unknown, caller: Caller): unknown {
    const end = this.parts.admission.admit(caller, command);
    let given: unknown;
    try {
      given = command.run(checkInput(command.input, params), caller, this.gone.signal);
      return given instanceof Promise ? given.finally(end) : given;
    } finally {
      if (!(given instanceof Promise)) end();
    }
  }

  private authenticate(params: unknown): Caller {
    if (this.session) throw new CallError("conflict", "This socket already has a token.");
    const { token } = checkInput(calls.auth.input, params);
    try {
      const session = this.parts.admission.authenticate(token);
      this.onAuth(session.caller);
      this.session = session;
      return session.caller;
    } catch (error) {
      this.isTurnedAway = error instanceof CallError && error.fault === "unauthorized";
      throw error;
    }
  }
}
