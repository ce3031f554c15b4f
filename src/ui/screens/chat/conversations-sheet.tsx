import type { VNode } from "preact";
import { capitalise, nameWords } from "../../../model/words/names.js";
import { Awaiting, Row } from "../../components/blocks.js";
import { CallButton } from "../../components/button.js";
import { Sheet } from "../../components/sheet.js";
import { useAnswer, useTask } from "../../link/hooks.js";
import { call } from "../../link/link.js";
import { closeSheet } from "../../state/overlays.js";
import { wording } from "../../words/wording.js";
import { openConversation } from "./chat-state.js";

export function ConversationsSheet(): VNode {
  const { answer, problem } = useAnswer("agent.conversations", {}, "agent.updated");
  const task = useTask();

  return (
    <Sheet title="Earlier conversations">
      {!answer && <Awaiting problem={problem} />}
      {answer?.conversations.length === 0 && <p class="muted">There are none yet.</p>}
      <ul class="list flush">
        {answer?.conversations.map(({ id, title, rule, updated_at }) => (
          <li key={id} class="device-head">
            <button
              type="button"
              class="tappable"
              onClick={() => task.run(() => openConversation(id).then(closeSheet))}
            >
              <Row
                icon={rule ? "calendar" : "chat"}
                title={rule ? nameWords(rule) : title}
                detail={capitalise(wording.time(updated_at))}
              />
            </button>
            {!rule && (
              <CallButton
                look="plain"
                label={`Delete “${title}”`}
                onPress={() => call("agent.forget", { id })}
              >
                Delete
              </CallButton>
            )}
          </li>
        ))}
      </ul>
    </Sheet>
  );
}
