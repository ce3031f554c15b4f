import { NTFY, type OpenCommand, type TokenView } from "../model/access.js";
import type { Result } from "../model/action.js";
import { calls, type PushMessage } from "../model/api.js";
import type { Clock } from "../model/clock.js";
import type { DoorControls } from "../model/door.js";
import { CallError, messageOf } from "../model/errors.js";
import type { OpenKeyValueStore } from "../model/key-value-store.js";
import type { Log } from "../model/log.js";
import type { Notice } from "../model/notice.js";
import { Vouchers } from "../model/secret.js";
import { PEOPLE } from "../model/source.js";

export const BUTTON_PATH = "/buttons";

type Button = NonNullable<PushMessage["button"]>;

export interface Press {
  label: Button["label"];
  /** The card to reject, or the action to undo. */
  target: string;
  /** The token whose phone got it. Left out for ntfy. */
  tokenId?: string;
}

export interface ButtonParts {
  keyValues: OpenKeyValueStore;
  tokens: TokenView;
  controls: Pick<DoorControls, "undo" | "reject">;
  clock: Clock;
  log: Log;
}

/**
 * Undo and Reject on a notice. Anyone who reads the notice can press, so a button can only take back or
 * refuse, and only the one thing, once. There is no Approve.
 */
export class Buttons {
  private readonly secrets: Vouchers<Press>;

  readonly command: OpenCommand = {
    name: "button.press",
    summary: "Press a notice's Undo or Reject button",
    path: BUTTON_PATH,
    // ntfy's web app calls from its own site.
    crossOrigin: true,
    ...calls["button.press"],
    run: ({ secret }: { secret: string }) => this.press(secret),
  };

  constructor(private readonly parts: ButtonParts) {
    this.secrets = new Vouchers(parts.keyValues("notify.buttons"), parts.clock);
  }

  issue({ event, approvalId, actionId, expiresAtMs }: Notice, tokenId?: string): Button | undefined {
    const target = approvalId ?? (event === "action" ? actionId : undefined);
    if (!target || !expiresAtMs) return undefined;
    const label = approvalId ? "Reject" : "Undo";
    try {
      return { label, secret: this.secrets.issue({ label, target, tokenId }, expiresAtMs) };
    } catch (error) {
      this.parts.log.warn(`A notice goes out without its ${label} button: ${messageOf(error)}`);
      return undefined;
    }
  }

  private async press(secret: string): Promise<Result> {
    const { tokens, controls } = this.parts;
    const press = this.secrets.redeem(secret);
    const caller = press?.tokenId ? tokens.holderOf(press.tokenId) : NTFY;
    if (!press || !caller || !PEOPLE.includes(caller.role))
      throw new CallError("unauthorized", "This button has been used or has expired. Open the app.");
    const isUndo = press.label === "Undo";
    const result = await (isUndo
      ? controls.undo(caller, press.target)
      : controls.reject(caller, press.target));
    // A phone shows no more than whether the call succeeded, so what did not happen must not be a 200.
    if (isUndo ? result.outcome === "executed" : result.reason === "rejected") return result;
    throw new CallError("conflict", result.detail);
  }
}
