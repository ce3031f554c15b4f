import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Proof } from "../../../model/access.js";
import type { Calls } from "../../../model/api.js";
import { Note } from "../../components/blocks.js";
import { CallButton } from "../../components/button.js";
import { Countdown } from "../../components/countdown.js";
import { Field, Segments } from "../../components/fields.js";
import { canProve, ProofForm } from "../../components/proof-form.js";
import { Sheet } from "../../components/sheet.js";
import { call } from "../../link/link.js";
import { useHomeNowMs } from "../../state/home-clock.js";
import { ROLES } from "../../words/requests.js";

type Create = Calls["pairing.create"];
type PhoneRole = Create["params"]["role"];

const POWERS: Record<PhoneRole, string> = {
  viewer: "Can look, and change nothing.",
  member: "Can change things, undo, approve, stop everything and talk to the assistant.",
  owner: "Can also approve money, resume after a stop, and decide who has access.",
};

export function PairingSheet(): VNode {
  const [name, setName] = useState("");
  const [role, setRole] = useState<PhoneRole>("member");
  const [pairing, setPairing] = useState<Create["result"]>();
  if (pairing) {
    return (
      <Sheet title="Pair a phone">
        <Invitation pairing={pairing} />
      </Sheet>
    );
  }
  const create = async (proof?: Proof): Promise<void> =>
    setPairing(await call("pairing.create", { name: name.trim(), role, ...proof }));
  const unnamed = name.trim() === "";
  return (
    <Sheet title="Pair a phone">
      <Field label="Whose phone is it?" placeholder="A name" maxLength={64} value={name} onChange={setName} />
      <Segments<PhoneRole>
        label="Role"
        value={role}
        options={(Object.keys(POWERS) as PhoneRole[]).map((option) => [option, ROLES[option]])}
        onChange={setRole}
      />
      <p class="muted">{POWERS[role]}</p>
      <CallButton look="primary" disabled={unnamed} onPress={create}>
        Show the code
      </CallButton>
      {canProve() && role !== "viewer" && (
        <details>
          <summary>Let it add a passkey too</summary>
          <ProofForm verb="Confirm" disabled={unnamed} onProof={create} />
        </details>
      )}
    </Sheet>
  );
}

function Invitation({ pairing: { url, expires_at, qr } }: { pairing: Create["result"] }): VNode {
  if (Date.parse(expires_at) <= useHomeNowMs())
    return <Note>This code has expired. Close this and make a new one.</Note>;
  const squares = qr.flatMap((row, y) =>
    [...row.matchAll(/1+/g)].map((run) => `M${run.index} ${y}h${run[0].length}v1H${run.index}z`),
  );
  return (
    <>
      <svg class="qr" viewBox={`0 0 ${qr.length} ${qr.length}`} role="img" aria-label="Pairing code">
        <path d={squares.join("")} />
      </svg>
      <p class="centred">
        Point the other phone’s camera at this.
        <small>
          It works once, and expires in <Countdown until={expires_at} />.
        </small>
      </p>
      <label class="field">
        Or send this link
        <input type="text" readOnly value={url} onFocus={({ currentTarget }) => currentTarget.select()} />
      </label>
    </>
  );
}
