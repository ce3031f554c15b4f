import { collect, stampOf } from "../../config/folder.js";
import { replaceFile } from "../../config/replace-file.js";
import { CallError } from "../../model/errors.js";
import { ConfigError, type LoadedFile } from "../../model/problem.js";
import type { ConfigChange, SetupStatus } from "../../model/setup.js";
import { type Caller, type Source, sourceOf } from "../../model/source.js";
import type { FilesInForce } from "../files-in-force.js";
import { type HomeFiles, homeWith, loadConfig, parseConfig } from "../home-files.js";
import type { Core } from "../service.js";
import type { Settings } from "../settings.js";
import { CONFIG_FILE, WRITTEN_FOLDERS } from "../stored-home.js";

export interface EditorParts {
  directory: string;
  inForce: FilesInForce;
  /** The core of the present run. */
  core(): Core;
  reload(): Promise<boolean>;
  stopping: AbortSignal;
}

export interface Edit extends ConfigChange {
  /** The whole config, with the change in it. */
  text: string;
}

type FileState = Pick<SetupStatus, "files" | "problems">;

const REFUSALS: Record<Exclude<SetupStatus["files"], "in_force">, string> = {
  applying: "Another change is being put in force. Try again in a moment.",
  edited: "The home's files have been edited by hand, and are not in force yet. Load them first.",
  broken: "The home's files have a problem. It must be mended on the home server first.",
};

function refusal(files: keyof typeof REFUSALS): CallError {
  return new CallError("conflict", `Nothing was changed. ${REFUSALS[files]}`);
}

export function announceSetup({ events }: Core): void {
  events.emit("broadcast", { method: "setup.updated", params: {} });
}

/**
 * Writes the changes that owners make to the config, one at a time, and has the daemon reload. It outlasts a run.
 * A reload takes all that is on disk, so it never writes over, or slips in, an edit that someone has made by hand.
 */
export class ConfigEditor {
  private isApplying = false;
  private failure: string[] = [];
  private seen?: { stamp: string; files: HomeFiles; state: FileState };

  constructor(private readonly parts: EditorParts) {}

  /** An open screen asks every few seconds, so the home is checked again only once a file has changed. */
  status(): FileState {
    const { directory, inForce } = this.parts;
    const stamp = stampOf(directory, WRITTEN_FOLDERS);
    if (this.seen?.stamp !== stamp || this.seen.files !== inForce.files)
      this.seen = { stamp, files: inForce.files, state: this.state() };
    return this.seen.state;
  }

  /** It returns once the file is written. The reload comes after, since that ends the caller's connection. */
  edit<Made extends Edit>(caller: Caller, make: (config: LoadedFile<Settings>) => Made): Made {
    const state = this.state();
    if (state.files !== "in_force") throw refusal(state.files);
    const config = loadConfig(this.parts.directory);
    const made = make(config);
    const { text, change, names } = made;
    [this.failure, this.seen] = [[], undefined];
    if (text === config.text) return made;
    this.check(text);
    replaceFile(this.parts.directory, CONFIG_FILE, text);
    this.record(sourceOf(caller), { change, names });
    this.apply(() => this.takeBack(text, config.text));
    return made;
  }

  /** As SIGHUP does. */
  load(caller: Caller): void {
    const { files } = this.state();
    if (files === "in_force") return;
    if (files !== "edited") throw refusal(files);
    this.record(sourceOf(caller), { change: "files_loaded", names: [] });
    this.apply(async () => {});
  }

  private state(): FileState {
    if (this.isApplying) return { files: "applying", problems: [] };
    const { inForce } = this.parts;
    const problems: string[] = [];
    const onDisk = collect(problems, () => inForce.onDisk());
    if (!onDisk) return { files: "broken", problems };
    return { files: inForce.has(onDisk) ? "in_force" : "edited", problems: this.failure };
  }

  private check(text: string): void {
    try {
      homeWith(parseConfig(text), this.parts.directory);
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      // Their lines are those of a text that nobody will see.
      const problems = error.problems.map((one) =>
        one.startsWith(`${CONFIG_FILE}:`) ? one.slice(one.indexOf(" ") + 1) : one,
      );
      const lines = ["Nothing was changed, because the home's files would no longer load:", ...problems];
      throw new CallError("invalid", this.parts.core().scrub(lines.join("\n")));
    }
  }

  private record(source: Source, data: ConfigChange): void {
    this.parts.core().audit.record({ kind: "config", source, data });
  }

  private apply(onRefused: () => Promise<void>): void {
    const { core, inForce, reload, stopping } = this.parts;
    this.failure = [];
    [this.isApplying, this.seen] = [true, undefined];
    reload()
      .then(async (isLoaded) => {
        // After a stop, the next start takes the file as it is.
        if (isLoaded || stopping.aborted) return;
        this.failure = inForce.report();
        await onRefused();
      })
      .catch((error: unknown) => core().log.error({ err: error }, "The config could not be put back."))
      .finally(() => {
        [this.isApplying, this.seen] = [false, undefined];
        announceSetup(core());
      });
    announceSetup(core());
  }

  /** A config that checks may still fail to start. Left on disk, it would fail the daemon's next start too. */
  private async takeBack(written: string, before: string): Promise<void> {
    const { directory, inForce, reload } = this.parts;
    if (collect([], () => loadConfig(directory))?.text !== written) return;
    replaceFile(directory, CONFIG_FILE, before);
    this.record({ kind: "system", name: "setup" }, { change: "taken_back", names: [] });
    // With the old files back, a reload only clears the report of the failure.
    const onDisk = collect([], () => inForce.onDisk());
    if (onDisk && inForce.has(onDisk)) await reload();
  }
}
