import type { VNode } from "preact";
import type { SetupStatus } from "../../../model/setup.js";
import { Note } from "../../components/blocks.js";
import { Button } from "../../components/button.js";
import { confirmFirst } from "../../components/sheet.js";
import { call } from "../../link/link.js";
import { route } from "../../state/route.js";
import { save } from "./saving.js";

// What only somebody at the home server can mend.

function Lines({ lines }: { lines: readonly string[] }): VNode | null {
  return lines.length > 0 ? <pre>{lines.join("\n").trim()}</pre> : null;
}

function askToLoad(): void {
  confirmFirst({
    title: "Load the edited files?",
    consequence:
      "Every edit to the config, the policies and the rules takes effect, also one that is half made.",
    confirm: "Load them",
    onConfirm: async () =>
      void save(() => call("setup.load", {}).then(() => route.value), "The files are in force.", {
        keepsDraft: true,
      }),
  });
}

export function FilesNotice({ status: { files, problems } }: { status: SetupStatus }): VNode | null {
  if (files === "applying") return <Note icon="clock">A change is being put in force.</Note>;
  if (files === "in_force" && problems.length === 0) return null;
  const words = {
    broken: "A file on your home server has a problem. Nothing can be changed here until it is mended.",
    edited: "The files on your home server have been edited by hand. Load them before you change more here.",
    in_force: "Your home could not start with the last change, so that was taken back.",
  };
  return (
    <div class="stack tight">
      <Note tone="warn" icon="alert">
        {words[files]}
        <Lines lines={problems} />
      </Note>
      {files === "edited" && <Button onPress={askToLoad}>Load the files</Button>}
    </div>
  );
}

export function PolicyNotice({ status: { policy } }: { status: SetupStatus }): VNode | null {
  const isLacking = policy.missing.length > 0;
  if (!isLacking && policy.warnings.length === 0) return null;
  return (
    <Note tone="warn" icon="shield">
      {isLacking
        ? "Your policy lacks lines that rooms need. Until it has them, a room may wait for approvals instead of heating."
        : "Your policy keeps a room from doing all that it should."}{" "}
      The app never edits a policy.
      <details>
        <summary>What to do</summary>
        <p>
          {isLacking ? (
            <>
              On your home server, add these lines, or run <code>hearthgate discover --rooms</code>.
            </>
          ) : (
            "On your home server, widen these limits."
          )}{" "}
          Then come back, and load the files.
        </p>
        <Lines lines={isLacking ? policy.missing : policy.warnings} />
      </details>
    </Note>
  );
}
