import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { Awaiting, Empty, Note } from "../../components/blocks.js";
import { Button } from "../../components/button.js";
import { useAnswer } from "../../link/hooks.js";
import { PauseCard } from "../../shell/agent-pause.js";
import { isPerson, useHouse } from "../../state/house.js";
import { openSheet } from "../../state/overlays.js";
import { useStore } from "../../state/store.js";
import { isAssistant, StandingCard } from "../standing-card.js";
import { chat, draft, openId, outgoing, startConversation } from "./chat-state.js";
import { Composer } from "./composer.js";
import { ConversationsSheet } from "./conversations-sheet.js";
import { OutgoingMessage, RunningTurnView, TurnView } from "./turn-view.js";

const SUGGESTIONS = ["How warm is it in each room?", "Why is the battery doing that?", "What changed today?"];

export function ChatScreen(): VNode {
  const { answer: status, problem } = useAnswer("agent.status", {});
  if (!status) return <Awaiting problem={problem} />;
  if (!isPerson()) {
    return (
      <Empty icon="chat" title="For owners and members">
        This phone can look at the home, but cannot talk to the assistant.
      </Empty>
    );
  }
  if (!status.model) {
    return (
      <div class="page">
        <Empty icon="spark" title="No assistant yet">
          Everything else works without one. Whoever looks after your home server can connect it.
        </Empty>
        <pre class="card padded">{status.help}</pre>
      </div>
    );
  }
  return <Conversation />;
}

function Conversation(): VNode {
  const { turns = [], running_turns: running = [], activity = [], rule, woken } = useStore(chat) ?? {};
  const starter = rule ? "A rule" : woken && "The assistant";
  const sent = useStore(outgoing);
  const isEmpty = useStore(openId) === undefined && !sent;
  const standing = useHouse().standings.find(({ source, autonomous }) => isAssistant(source) && !autonomous);
  const working = !starter && (running.length > 0 || sent !== undefined);
  useEffect(() => {
    if (!isEmpty) scrollTo(0, document.body.scrollHeight);
  }, [turns.length, running.at(-1)?.steps.length, sent]);
  return (
    <>
      <div class="page">
        <div class="inline spread">
          <Button icon="clock" disabled={working} onPress={() => openSheet(<ConversationsSheet />)}>
            Earlier
          </Button>
          <Button icon="plus" disabled={isEmpty || working} onPress={startConversation}>
            New conversation
          </Button>
        </div>
        {isEmpty && <Welcome />}
        <div class="stack loose" role="log" aria-label="Conversation">
          {turns.map((turn) => (
            <TurnView
              key={turn.id}
              turn={turn}
              activity={activity}
              mayRetry={turn === turns.at(-1) && !working && !starter}
            />
          ))}
          {running.map((turn) => (
            <RunningTurnView key={turn.id} turn={turn} activity={activity} />
          ))}
          {sent && <OutgoingMessage text={sent.text} />}
        </div>
        {!!turns.at(-1)?.taint.length && (
          <Note tone="warn" icon="alert">
            It has read text that someone else may have written. In this conversation, it asks before every
            change.
          </Note>
        )}
        <PauseCard />
        {standing && <StandingCard standing={standing} />}
        {starter && (
          <Note>{starter} started this conversation. Start a new one to ask something yourself.</Note>
        )}
      </div>
      {!starter && <Composer working={working} />}
    </>
  );
}

function Welcome(): VNode {
  return (
    <>
      <Empty icon="spark" title="What can I do for you?">
        The assistant can only ask for changes. Your limits decide, and you see what really happened.
      </Empty>
      <div class="inline centred">
        {SUGGESTIONS.map((text) => (
          <Button key={text} onPress={() => draft.set(text)}>
            {text}
          </Button>
        ))}
      </div>
    </>
  );
}
