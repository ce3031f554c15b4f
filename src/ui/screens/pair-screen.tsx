import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { messageOf } from "../../model/errors.js";
import { Note } from "../components/blocks.js";
import { Button, CallButton } from "../components/button.js";
import { Field, Form } from "../components/fields.js";
import { Doorstep } from "../shell/doorstep.js";
import { useHouse } from "../state/house.js";
import { showToast } from "../state/overlays.js";
import { offeredCode, pair, pairingCodeIn, pairingProblem, token } from "../state/session.js";
import { useStore } from "../state/store.js";
import { ROLES } from "../words/requests.js";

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

/** A phone has one sign-in, and the one that a link replaces cannot be had back. */
export function PairAgainScreen({ code }: { code: string }): VNode {
  const { name, role } = useHouse().me;

  async function pairAgain(): Promise<void> {
    await pair(code).catch((error) =>
      showToast("quiet", `${messageOf(error)} This phone stays paired as before.`),
    );
    offeredCode.set(undefined);
  }

  return (
    <Doorstep title="Replace this phone’s sign-in?">
      <p>
        This phone is paired as {name} · {ROLES[role]}. The link that you opened signs it in as someone else.
        To be {name} again takes a new pairing code.
      </p>
      <p class="muted">If the link is for another person, open it on their phone. It has not been used up.</p>
      <Button look="primary" onPress={() => offeredCode.set(undefined)}>
        Stay signed in as {name}
      </Button>
      <CallButton onPress={pairAgain}>Replace the sign-in</CallButton>
    </Doorstep>
  );
}
