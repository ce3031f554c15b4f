import type { VNode } from "preact";
import { Awaiting, Note, Row, Section } from "../../components/blocks.js";
import { Button } from "../../components/button.js";
import { ConfirmSheet } from "../../components/sheet.js";
import { useAnswer } from "../../link/hooks.js";
import { call } from "../../link/link.js";
import { house, isOwner } from "../../state/house.js";
import { openSheet } from "../../state/overlays.js";
import { signOut, token } from "../../state/session.js";
import { ROLES } from "../../words/requests.js";
import { wording } from "../../words/wording.js";
import { PairingSheet } from "./pairing-sheet.js";

export function PeopleSection(): VNode {
  const { answer, problem } = useAnswer("token.list", {}, "snapshot.stale");
  const add = (
    <Button look="plain" icon="plus" onPress={() => openSheet(<PairingSheet />)}>
      Pair a phone
    </Button>
  );
  return (
    <Section title="Who has access" tools={add}>
      <div class="card list">
        {!answer && <Awaiting problem={problem} />}
        {answer?.tokens.map(({ name, role, created_at }) => (
          <Row
            key={name}
            icon={role === "agent" || role === "gateway" ? "spark" : "person"}
            title={name}
            detail={`${ROLES[role]} since ${wording.format(created_at, "date")}`}
          >
            {name !== house().me.name && (
              <Button
                look="plain"
                label={`Remove ${name}`}
                onPress={() => openSheet(<RevokeSheet name={name} />)}
              >
                Remove
              </Button>
            )}
          </Row>
        ))}
      </div>
    </Section>
  );
}

export function RevokeSheet({ name }: { name: string }): VNode {
  const isMe = name === house().me.name;

  async function revoke(): Promise<void> {
    try {
      await call("token.revoke", { name });
    } catch (error) {
      // Revoking one's own token closes the socket, perhaps before the answer.
      if (token.value) throw error;
    }
    if (isMe) signOut();
  }

  return (
    <ConfirmSheet
      title={isMe ? "Sign out?" : `Remove ${name}?`}
      confirm={isMe ? "Sign out" : "Remove"}
      look="danger"
      onConfirm={revoke}
    >
      <p>{isMe ? "This phone" : name} loses access at once. Coming back takes a new pairing code.</p>
      {isMe && isOwner() && <LastOwnerNote />}
    </ConfirmSheet>
  );
}

function LastOwnerNote(): VNode | null {
  const tokens = useAnswer("token.list", {}).answer?.tokens ?? [];
  if (tokens.filter(({ role }) => role === "owner").length !== 1) return null;
  return (
    <Note tone="bad" icon="alert">
      You are the only owner. No phone could then resume after a stop, or let anyone in, until someone runs{" "}
      <code>hearthgate pair</code> on the home server.
    </Note>
  );
}
