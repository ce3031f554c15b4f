import { MINUTE_MS } from "../model/duration.js";
import { CallError } from "../model/errors.js";
import type { Rule } from "../rules/rule.js";
import type { Core } from "./service.js";
import type { Settings } from "./settings.js";
import { runInWorker } from "./worker.js";

const DEADLINE_MS = 5 * MINUTE_MS;
const HEAP = { maxYoungGenerationSizeMb: 6, maxOldGenerationSizeMb: 192 };

/** A rule holds functions, so a thread gets its file and compiles it again. */
export interface RuleText {
  id: string;
  file: string;
  text: string;
}

export interface DraftJob {
  dataDirectory: string;
  settings: Settings;
  policies: Readonly<Record<string, string>>;
  rules: RuleText[];
  draft: RuleText;
  nowMs: number;
}

/** What the last week would have been like with one rule more, in a few sentences. */
export type ReplayDraft = (rules: readonly Rule[], draft: Rule, stop: AbortSignal) => Promise<string>;

const textOf = ({ id, file, origin }: Rule): RuleText => ({ id, file, text: origin.text });

/** Replays on a thread of its own, which reads the database file. `writeOut` puts all that waits into that file. */
export function replayInWorker(core: Core, writeOut: () => Promise<void>): ReplayDraft {
  return async (rules, draft, stop) => {
    if (!stop.aborted) await writeOut();
    const job: DraftJob = {
      dataDirectory: core.dataDirectory,
      settings: core.settings,
      policies: core.policyTable().texts,
      rules: rules.map(textOf),
      draft: textOf(draft),
      nowMs: core.clock.now(),
    };
    const signal = AbortSignal.any([stop, AbortSignal.timeout(DEADLINE_MS)]);
    try {
      return await runInWorker<string>("wiring/draft-worker.js", job, signal, HEAP);
    } catch (error) {
      if (stop.aborted)
        throw new CallError("unavailable", "Hearthgate is stopping or reloading. Draft it again.");
      if (!signal.aborted && (error as NodeJS.ErrnoException).code !== "ERR_WORKER_OUT_OF_MEMORY")
        throw error;
      throw new CallError(
        "unavailable",
        "Its replay took too much time or memory, so it cannot be proposed.",
      );
    }
  };
}
