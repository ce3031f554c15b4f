import type { ActionRequest, Activity, Result } from "../../model/action.js";
import { messageOf } from "../../model/errors.js";
import type { Value } from "../../model/property.js";
import { MINUTE_MS } from "../../model/time-units.js";
import { call, link } from "../link/link.js";
import { homeNowMs } from "../state/home-clock.js";
import { deviceOf, house } from "../state/house.js";
import { showToast } from "../state/overlays.js";
import { Store, useStore } from "../state/store.js";
import { ask } from "./ask.js";
import { report } from "./report.js";

// Taps on one control, each within a minute of the last, are one change with one undo. Quick taps are gathered into
// one request, and the requests share a `series`. A run that ends where it began is taken back.

const RUN_GAP_MS = MINUTE_MS;
const PAUSE_MS = 600;
/** While a slow device works on one request, more taps are gathered, so that few requests queue up behind it. */
const BUSY_PAUSE_MS = 2000;
const TOO_LATE_MS = 5000;

/** One property of one device. */
export interface Setting {
  action: string;
  device: string;
  name: string;
}

/** A value that has been tapped, and that the daemon has not yet answered for. */
export interface Draft {
  run: TapRun;
  value: Value;
}

export const drafts = new Store<readonly Draft[]>([]);

const runs = new Map<string, TapRun>();

function keyOf({ device, name }: Setting): string {
  return `${device} ${name}`;
}

/** The time left of a boost on the setting. A tap changes the boost's value, and leaves its end where it is. */
function boostLeft({ device, name }: Setting, value: Value): string | undefined {
  const lease = house().leases.find((one) => one.device === device && one.property === name);
  if (!lease || lease.owed || lease.standing || lease.protective || lease.owner) return undefined;
  // Switching back is ending the boost. A stepper only passes through that value.
  if (value === lease.returns_to && typeof value !== "number") return undefined;
  const longestMs = house().controls[device]?.max_for_ms ?? Infinity;
  const minutes = Math.round((Date.parse(lease.until) - homeNowMs()) / MINUTE_MS);
  return `${Math.min(Math.max(1, minutes), Math.floor(longestMs / MINUTE_MS))}m`;
}

async function undoOwn({ id }: Result, done?: string): Promise<void> {
  const { results } = await call("undo.many", { ids: [id], hold: false });
  for (const result of results) report(result, done);
}

export class TapRun {
  /** `crypto.randomUUID` is missing on plain HTTP. */
  readonly series = crypto.getRandomValues(new Uint32Array(2)).join("-");
  /** Only the wall clock keeps going while a phone sleeps. */
  private tappedAtMs = Date.now();
  private timer: ReturnType<typeof setTimeout> | undefined;
  /** The newest request that reached the device, once all before it are answered. */
  private latest: Promise<Result | undefined> = Promise.resolve(undefined);
  private unanswered = 0;
  /** The value from before the run, and the last one that it asked for. */
  private start: Value | undefined;
  private sent: Value | undefined;

  constructor(readonly setting: Setting) {}

  get isOver(): boolean {
    if (this.unanswered > 0 || drafts.value.some(({ run }) => run === this)) return false;
    return Date.now() - this.tappedAtMs > RUN_GAP_MS || this.isInterrupted;
  }

  /** An undo, a boost or somebody else has set the value since the run last did. */
  private get isInterrupted(): boolean {
    const { device, name } = this.setting;
    const changes = house().activity.filter(
      ({ request, params, outcome }) => request.device === device && name in params && outcome === "executed",
    );
    return changes.findIndex(({ request }) => request.series === this.series) > 0;
  }

  request(value: Value): ActionRequest {
    const { action, device, name } = this.setting;
    return {
      action,
      device,
      params: { [name]: value },
      for: boostLeft(this.setting, value),
      series: this.series,
    };
  }

  tap(value: Value): void {
    const tapped = { atMs: Date.now(), link: link.value };
    const draft = { run: this, value };
    this.tappedAtMs = tapped.atMs;
    this.show(draft);
    const sendIfFresh = async (): Promise<void> => {
      // A timer that a sleeping phone froze fires on waking.
      if (link.value === tapped.link && Date.now() - tapped.atMs < TOO_LATE_MS) return this.send(value);
      throw new Error("Your last tap could not be sent in time, so nothing was changed.");
    };
    const pauseMs = typeof value !== "number" ? 0 : this.unanswered > 0 ? BUSY_PAUSE_MS : PAUSE_MS;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      sendIfFresh()
        .catch((error) => showToast("bad", messageOf(error)))
        .finally(() => this.hide(draft));
    }, pauseMs);
  }

  /** Drops the tap that is being gathered, and undoes what has been sent. */
  async undo(): Promise<void> {
    clearTimeout(this.timer);
    this.show(undefined);
    runs.delete(keyOf(this.setting));
    const latest = await this.latest;
    if (latest) await undoOwn(latest, "Undone.");
  }

  private async send(value: Value): Promise<void> {
    const { device, name } = this.setting;
    const isBusy = this.unanswered > 0;
    const present = isBusy ? this.sent : deviceOf(device)?.state[name];
    // After a command that was not confirmed, the value that the device shows must still be asked for.
    if (value === present && (this.sent ?? value) === value) return void (await this.latest);
    if (!isBusy && present !== this.sent) this.start = present;
    const before = this.latest;
    const answer =
      this.sent !== undefined && value === this.start ? this.goBack(before, value) : ask(this.request(value));
    this.sent = value;
    this.unanswered += 1;
    this.latest = answer.then(
      (result) => (result?.undo_until ? result : result && before),
      () => before,
    );
    await answer.finally(() => {
      this.unanswered -= 1;
    });
  }

  /** If the run cannot be undone, as after someone else's change, its first value is asked for like any other. */
  private async goBack(latest: Promise<Result | undefined>, value: Value): Promise<Result | undefined> {
    const result = await latest;
    const [preview] = result ? (await call("undo.preview", { ids: [result.id] })).previews : [];
    if (!result || preview?.reason !== "ok" || preview.params[this.setting.name] !== value)
      return ask(this.request(value));
    await undoOwn(result);
    return undefined;
  }

  private show(draft: Draft | undefined): void {
    drafts.set([...drafts.value.filter(({ run }) => run !== this), ...(draft ? [draft] : [])]);
  }

  private hide(draft: Draft): void {
    drafts.set(drafts.value.filter((one) => one !== draft));
  }
}

/** The value that this phone is setting, until the daemon has answered. */
export function useDraft(setting: Setting): Value | undefined {
  return useStore(drafts).findLast(({ run }) => keyOf(run.setting) === keyOf(setting))?.value;
}

/** Whether a later tap of the same run has taken this request over, so that it is no change of its own. */
export function isOvertaken(item: Activity, others: readonly Activity[]): boolean {
  const { series } = item.request;
  const before = JSON.stringify(item.before);
  return (
    series !== undefined &&
    others.some(
      (other) =>
        other.request.series === series &&
        other.sequence > item.sequence &&
        (other.outcome === "executed" || other.outcome === "unconfirmed") &&
        JSON.stringify(other.before) === before,
    )
  );
}

/** What every control calls with the value that a person has chosen. */
export function tapValue(setting: Setting, value: Value): void {
  const key = keyOf(setting);
  const known = runs.get(key);
  const run = known && !known.isOver ? known : new TapRun(setting);
  runs.set(key, run);
  run.tap(value);
}
