import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Proof } from "../../model/access.js";
import { passkeysWorkHere, provePasskey } from "../acts/passkeys.js";
import { useTask } from "../link/hooks.js";
import { house, useHouse } from "../state/house.js";
import { Note } from "./blocks.js";
import { Button } from "./button.js";
import { Field, Form } from "./fields.js";

function hasPasskey(): boolean {
  return house().me.factors.passkeys > 0 && passkeysWorkHere();
}

export function canProve(): boolean {
  return house().me.factors.totp || hasPasskey();
}

interface ProofProps {
  /** Such as `Approve`. */
  verb: string;
  approvalId?: string;
  disabled?: boolean;
  onProof(proof: Proof): Promise<unknown>;
  /** Another button, such as Reject. */
  children?: ComponentChildren;
}

/** Asks for a passkey or a one-time code, whichever this person has. */
export function ProofForm({ verb, approvalId, disabled, onProof, children }: ProofProps): VNode {
  const { me } = useHouse();
  const task = useTask();
  const [typed, setTyped] = useState("");
  const code = typed.replaceAll(" ", "");
  const byPasskey = hasPasskey() && code === "";
  const ready = task.ready && !disabled && (byPasskey || /^\d{6}$/.test(code));

  async function prove(): Promise<void> {
    setTyped("");
    await onProof(byPasskey ? await provePasskey(approvalId) : { code });
  }

  return (
    <Form onSubmit={() => ready && task.run(prove)}>
      {!canProve() && (
        <Note icon="key">
          This needs a passkey or a one-time code, and you have neither here. For codes, run{" "}
          <code>hearthgate token totp "{me.name}"</code> on your home server.
        </Note>
      )}
      {me.factors.totp && (
        <Field
          label={hasPasskey() ? "One-time code, if you have no passkey at hand" : "One-time code"}
          inputMode="numeric"
          autocomplete="one-time-code"
          value={typed}
          onChange={setTyped}
        />
      )}
      <div class="buttons">
        {children}
        <Button look="primary" icon={byPasskey ? "key" : undefined} busy={task.busy} disabled={!ready}>
          {byPasskey ? `${verb} with passkey` : verb}
        </Button>
      </div>
    </Form>
  );
}
