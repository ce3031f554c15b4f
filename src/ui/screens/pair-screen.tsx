import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { messageOf } from "../../model/errors.js";
import { Note } from "../components/blocks.js";
import { Button } from "../components/button.js";
import { Field, Form } from "../components/fields.js";
import { Doorstep } from "../shell/doorstep.js";
import { pair, pairingCodeIn, pairingProblem, token } from "../state/session.js";
import { useStore } from "../state/store.js";

export function PairScreen(): VNode {
  const problem = useStore(pairingProblem);
  const [typed, setTyped] = useState("");

  function enter(): void {
    const code = pairingCodeIn(typed);
    if (code) pair(code).catch((error) => pairingProblem.set(messageOf(error)));
    else if (/^hg_\S+$/.test(typed.trim())) token.set(typed.trim());
    else pairingProblem.set("That is not a pairing link. Copy the whole link, and paste it here.");
  }

  return (
    <Doorstep title="Pair this phone">
      <p class="muted">
        Ask an owner to open Settings and choose “Pair a phone”, then scan the code. The first phone gets its
        code from <code>hearthgate pair</code> on the home server.
      </p>
      <div role="alert">{problem && <Note tone="bad">{problem}</Note>}</div>
      <Form class="card padded stack" onSubmit={enter}>
        <Field label="Or paste a pairing link" required value={typed} onChange={setTyped} />
        <Button look="primary">Pair</Button>
      </Form>
    </Doorstep>
  );
}
