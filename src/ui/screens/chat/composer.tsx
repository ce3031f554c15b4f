import type { VNode } from "preact";
import type { MAX_MESSAGE_LENGTH } from "../../../model/agent.js";
import { Button, CallButton } from "../../components/button.js";
import { Form } from "../../components/fields.js";
import { useTask } from "../../link/hooks.js";
import { call } from "../../link/link.js";
import { InterruptedError } from "../../link/socket.js";
import { showToast } from "../../state/overlays.js";
import { Store, useStore } from "../../state/store.js";
import { say } from "./chat-state.js";

const LONGEST: typeof MAX_MESSAGE_LENGTH = 4000;

export const draft = new Store("");

async function send(): Promise<void> {
  const text = draft.value.trim();
  draft.set("");
  try {
    await say(text);
  } catch (error) {
    if (error instanceof InterruptedError) {
      showToast("warn", "The connection dropped. If your message arrived, the reply will show here.");
      return;
    }
    draft.set(draft.value || text);
    throw error;
  }
}

export function Composer({ working }: { working: boolean }): VNode {
  const text = useStore(draft);
  const task = useTask();
  const ready = task.ready && !working && text.trim() !== "";
  return (
    <Form class="dock composer" onSubmit={() => ready && task.run(send)}>
      <input
        type="text"
        aria-label="Message"
        placeholder="Ask about your home"
        enterkeyhint="send"
        autocomplete="off"
        maxLength={LONGEST}
        value={text}
        onInput={({ currentTarget }) => draft.set(currentTarget.value)}
      />
      {working ? (
        <CallButton icon="cross" label="Cancel this request" onPress={() => call("agent.cancel", {})} />
      ) : (
        <Button look="primary" icon="send" label="Send" disabled={!ready} />
      )}
    </Form>
  );
}
