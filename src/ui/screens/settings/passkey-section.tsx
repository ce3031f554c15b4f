import type { VNode } from "preact";
import type { Proof } from "../../../model/access.js";
import { count } from "../../../model/words/names.js";
import { addPasskey, passkeysWorkHere } from "../../acts/passkeys.js";
import { Row, Section } from "../../components/blocks.js";
import { Button, CallButton } from "../../components/button.js";
import { ProofForm } from "../../components/proof-form.js";
import { Sheet } from "../../components/sheet.js";
import { isPerson, useHouse } from "../../state/house.js";
import { closeSheet, openSheet, showToast } from "../../state/overlays.js";
import { enrolment } from "../../state/session.js";
import { useStore } from "../../state/store.js";

async function enrol(proof: Proof & { ticket?: string }): Promise<void> {
  await addPasskey(proof);
  closeSheet();
  showToast("good", "Your passkey is ready.");
}

function EnrolSheet(): VNode {
  const ticket = useStore(enrolment)?.ticket;
  return (
    <Sheet title="Add a passkey">
      <p>
        A passkey lets you confirm the most sensitive requests with your fingerprint, face or screen lock.
      </p>
      {ticket ? (
        <CallButton look="primary" icon="key" onPress={() => enrol({ ticket })}>
          Create the passkey
        </CallButton>
      ) : (
        <ProofForm verb="Continue" onProof={enrol} />
      )}
    </Sheet>
  );
}

/** Shown just after pairing, while a first passkey needs no other proof. */
export function PasskeyOffer(): VNode | null {
  const ticket = useStore(enrolment)?.ticket;
  const { me } = useHouse();
  if (!ticket || me.factors.passkeys > 0 || !isPerson() || !passkeysWorkHere()) return null;
  return (
    <Button icon="key" onPress={() => openSheet(<EnrolSheet />)}>
      Add a passkey
    </Button>
  );
}

export function PasskeySection(): VNode {
  const { me, passkey_origin } = useHouse();
  const { passkeys, totp } = me.factors;
  const elsewhere = passkey_origin ? `Only at ${passkey_origin}` : "Needs HTTPS and a domain name";
  const enrolled = passkeys > 0 ? count(passkeys, "passkey") : "None yet";
  return (
    <Section title="Confirming that it is you">
      <div class="card list">
        <Row
          icon="key"
          tone={passkeys > 0 ? "good" : undefined}
          title="Passkeys"
          detail={passkeysWorkHere() ? enrolled : elsewhere}
        >
          {passkeysWorkHere() && (
            <Button label="Add a passkey" onPress={() => openSheet(<EnrolSheet />)}>
              Add
            </Button>
          )}
        </Row>
        <Row
          icon="clock"
          tone={totp ? "good" : undefined}
          title="One-time codes"
          detail={
            totp ? (
              "Set up"
            ) : (
              <>
                On your home server, run <code>hearthgate token totp "{me.name}"</code>
              </>
            )
          }
        />
      </div>
    </Section>
  );
}
