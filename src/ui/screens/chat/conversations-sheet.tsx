import type { VNode } from "preact";
import { capitalise, nameWords } from "../../../model/words/names.js";
import { Awaiting, Row } from "../../components/blocks.js";
import { Button } from "../../components/button.js";
import { confirmFirst, Sheet } from "../../components/sheet.js";
import { useAnswer, useTask } from "../../link/hooks.js";
import { call } from "../../link/link.js";
import { closeSheet } from "../../state/overlays.js";
import { wording } from "../../words/wording.js";
import { openConversation } from "./chat-state.js";

function askToDelete(id: string, title: string): void {
  confirmFirst({
    title: "Delete this conversation?",
    consequence: `“${title}” cannot be had back. What it changed in your home stays as it is.`,
    confirm: "Delete",
    look: "danger",
    onConfirm: () => call("agent.forget", { id }),
  });
}

export function ConversationsSheet(): VNode {
  const { answer, problem } = useAnswer("agent.conversations", {}, "agent.updated");
  const task = useTask();

  return (
    <Sheet title="Earlier conversations">
      {!answer && <Awaiting problem={problem} />}
      {answer?.conversations.length === 0 && <p class="muted">There are none yet.</p>}
      <ul class="list flush">
        {answer?.conversations.map(({ id, title, rule, woken, updated_at }) => (
          <li key={id} class="device-head">
            <button
              type="button"
              class="tappable"
              onClick={() => task.run(() => openConversation(id).then(closeSheet))}
            >
              <Row
                icon={rule || woken ? "calendar" : "chat"}
                title={rule ? nameWords(rule) : (woken ?? title)}
                detail={capitalise(wording.time(updated_at))}
              />
            </button>
            {!rule && !woken && (
              <Button look="plain" label={`Delete “${title}”`} onPress={() => askToDelete(id, title)}>
                Delete
              </Button>
            )}
          </li>
        ))}
      </ul>
    </Sheet>
  );
}
