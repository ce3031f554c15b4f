import type { ActionRequest, Reason, RequestContext, Result } from "../model/action.js";
import { isoTime } from "../model/clock.js";
import { SECOND_MS } from "../model/duration.js";
import { newId } from "../model/id.js";
import { setActionOf } from "../model/kinds.js";
import { HOME_ASSISTANT } from "../model/source.js";
import type { DashboardContext } from "./context.js";
import { Pacer } from "./pacer.js";

/** Changes of one thing that are closer together than this are one change to an undo. */
const SERIES_MS = 15 * SECOND_MS;
/** Only the policy's wish for a person makes a card. An automation would raise one at each turn under a cap or the switch. */
const WORTH_A_CARD: readonly Reason[] = ["tier", "default_deny", "no_undo"];

/** What can be asked of one room, or of the holiday. */
export interface Commands {
  /** By the last level of its topic: the request for a payload, or undefined for one that makes no sense. */
  read: Record<string, (text: string) => ActionRequest | undefined>;
  /** Whether it would change nothing, as when an automation repeats itself. */
  isMoot(request: ActionRequest): boolean;
}

export interface Refusal {
  why: string;
  at: string;
}

/** Takes the commands for one room, or for the holiday, to the door. */
export class Requests {
  /** Why the latest request was not carried out, if it was not. */
  refusal: Refusal | undefined;
  private readonly pacer: Pacer;
  private series = { id: "", untilMs: -Infinity };
  private asking: Promise<unknown> = Promise.resolve();
  private hasWarned = false;

  constructor(
    private readonly context: DashboardContext,
    readonly commands: Commands,
    private readonly onAnswer: (sentence: string) => void,
  ) {
    this.pacer = new Pacer(context.clock, (request) => this.ask(request));
  }

  hear(command: string, text: string): void {
    const request = this.commands.read[command]?.(text.trim());
    if (request) this.pacer.add(request);
    else if (!this.hasWarned) {
      this.hasWarned = true;
      this.context.log.warn(`A "${command}" command from Home Assistant makes no sense, and is ignored.`);
    }
  }

  /** Asks for what is still waiting, and resolves when all is answered. */
  async finish(): Promise<void> {
    this.pacer.flush();
    await this.asking;
  }

  private ask(request: ActionRequest): boolean {
    if (this.commands.isMoot(request)) return false;
    const { door, log } = this.context;
    const answered = door
      .submit({ ...request, series: this.seriesNow() }, this.termsOf(request))
      .then((result) => this.tell(request, result))
      .catch((error) => log.error({ err: error }, "A request from Home Assistant could not be made."));
    this.asking = Promise.all([this.asking, answered]).then(() => {});
    return true;
  }

  private seriesNow(): string {
    const nowMs = this.context.clock.monotonic();
    this.series = { id: nowMs < this.series.untilMs ? this.series.id : newId(), untilMs: nowMs + SERIES_MS };
    return this.series.id;
  }

  /**
   * Nothing tells a tap from an automation. So a person's own setting of a room wins for the policy's `hold`, and after
   * that it can be replaced, where a rule would have to wait for the week's next slot.
   */
  private termsOf(request: ActionRequest): RequestContext {
    const { door, view, home, clock } = this.context;
    const room = home.device(request.device ?? "");
    const holdMs = room && view.policy(setActionOf(room.kind), HOME_ASSISTANT.kind, room.id)?.holdMs;
    const isOutranked = holdMs !== undefined && door.preview(request).reason === "hold";
    const terms = isOutranked ? { personAtMs: clock.now() - holdMs } : {};
    return { ...terms, unattended: !WORTH_A_CARD.includes(door.preview(request, terms).reason) };
  }

  private tell(request: ActionRequest, result: Result): void {
    const { words, clock } = this.context;
    const { outcome, ground, data } = result;
    // The end of a person's setting is later than the end of its hold.
    const isPersons = ground?.type === "outranked" && ground.by === "person";
    const verdict = isPersons ? words.obstacle(result.reason, ground) : words.verdict(result);
    const why = outcome === "proposed" ? `It waits for approval in the app. ${verdict}` : verdict;
    this.refusal = outcome === "executed" ? undefined : { why, at: isoTime(clock.now()) };
    const asked = words.request({ request, params: request.params, data });
    this.onAnswer(`${asked}. ${this.refusal?.why ?? "Done."}`);
  }
}
