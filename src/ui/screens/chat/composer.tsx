import type { VNode } from "preact";
import type { MAX_MESSAGE_LENGTH } from "../../../model/agent.js";
import { Button, CallButton } from "../../components/button.js";
import { Form } from "../../components/fields.js";
import { useTask } from "../../link/hooks.js";
import { call } from "../../link/link.js";
import { useStore } from "../../state/store.js";
import { draft, say } from "./chat-state.js";

const LONGEST: typeof MAX_MESSAGE_LENGTH = 4000;

function send(text: string): Promise<void> {
  draft.set(undefined);
  return say(text.trim());
}

export function Composer({ working }: { working: boolean }): VNode {
  const text = useStore(draft) ?? "";
  const task = useTask();
  const ready = task.ready && !working && text.trim() !== "";
  return (
    <Form class="dock composer" onSubmit={() => ready && task.run(() => send(text))}>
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
