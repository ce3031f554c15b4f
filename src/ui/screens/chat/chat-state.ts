import type { Activity } from "../../../model/action.js";
import type { AgentProgress, Conversation } from "../../../model/agent.js";
import { call, catchUps, onNews } from "../../link/link.js";
import { InterruptedError } from "../../link/socket.js";
import { isPerson, withActivity } from "../../state/house.js";
import { showToast } from "../../state/overlays.js";
import { personalStore, token } from "../../state/session.js";
import { Store } from "../../state/store.js";

// Kept outside the screen, because a turn can take minutes and people look at other screens meanwhile.
// The daemon holds the conversation. The phone keeps only which one is open, and the words that have not arrived.

interface Message {
  message_id: string;
  text: string;
}

/** The open conversation, as the daemon has it. Undefined for a new one, and until it has been read. */
export const chat = new Store<Conversation | undefined>(undefined);
export const openId = personalStore<string>("conversation", localStorage);
export const draft = personalStore<string>("draft", localStorage);
/** A message that has been sent, and is not yet known to have arrived. */
export const outgoing = personalStore<Message>("outgoing", localStorage);

/** The message whose call is still open, so that its fate need not be asked for. */
let onItsWay: Message | undefined;
/** The last one that did not arrive. It may only be late, so the same words go out again under the same id. */
let lost: Message | undefined;

export function startConversation(): void {
  openId.set(undefined);
  chat.set(undefined);
}

export async function openConversation(id: string): Promise<void> {
  const conversation = await call("agent.conversation", { id });
  openId.set(id);
  show(conversation);
}

function show(conversation: Conversation): void {
  chat.set(conversation);
  const { turns, running_turns } = conversation;
  if ([...turns, ...running_turns].some(({ message_id }) => message_id === outgoing.value?.message_id))
    outgoing.set(undefined);
}

export async function say(text: string): Promise<void> {
  // `randomUUID` needs HTTPS.
  const message =
    lost?.text === text ? lost : { text, message_id: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  [onItsWay, lost] = [message, undefined];
  outgoing.set(message);
  try {
    const { conversation } = await call("agent.send", { ...message, conversation: openId.value });
    await openConversation(conversation);
  } catch (error) {
    // When the link is back, the daemon says whether it arrived.
    if (error instanceof InterruptedError) return;
    takeBack();
    throw error;
  } finally {
    if (onItsWay === message) onItsWay = undefined;
  }
}

/** Puts the words that did not arrive back in the box, before whatever has been typed since. */
function takeBack(): void {
  if (!outgoing.value) return;
  lost = outgoing.value;
  draft.set([lost.text, draft.value].filter(Boolean).join(" "));
  outgoing.set(undefined);
}

/** Opens the conversation that the last message went to, or else the open one, or else one that is running. */
async function catchUp(): Promise<void> {
  const sent = outgoing.value;
  const isSettled = sent !== undefined && onItsWay === undefined;
  const { conversations } = await call("agent.conversations", {});
  const kept = openId.value;
  const found =
    conversations.find(({ message_id }) => sent && message_id === sent.message_id) ??
    conversations.find(({ id }) => id === kept) ??
    conversations.find(({ running, rule }) => !sent && running && !rule);
  const conversation = found && (await call("agent.conversation", { id: found.id }));
  // The person has opened another meanwhile.
  if (openId.value !== kept) return;
  openId.set(conversation?.id);
  if (conversation) show(conversation);
  else chat.set(undefined);
  if (!isSettled || outgoing.value !== sent) return;
  takeBack();
  showToast("warn", "Your message did not arrive. It is back in the chat’s box, ready to send again.");
}

/** A read that fails is made again with the next news, or when the link is back. */
function refresh(): void {
  if (isPerson()) catchUp().catch(() => {});
}

function follow(step: AgentProgress): void {
  const open = chat.value;
  // Its end comes as `agent.updated`.
  if (step.stage === "done") return;
  if (open?.running_turns.some(({ id }) => id === step.turn)) {
    const running_turns = open.running_turns.map((turn) =>
      turn.id === step.turn ? { ...turn, steps: [...turn.steps, step] } : turn,
    );
    chat.set({ ...open, running_turns });
  } else if (!openId.value || openId.value === step.conversation) {
    refresh();
  }
}

function update(item: Activity): void {
  const open = chat.value;
  if (
    open?.activity.some(({ id }) => id === item.id) ||
    open?.running_turns.some(({ id }) => id === item.group)
  )
    chat.set({ ...open, activity: withActivity(open.activity, item) });
}

export function startChat(): void {
  onNews("agent.progress", follow);
  onNews("agent.updated", () => (openId.value || outgoing.value) && refresh());
  onNews("action.updated", update);
  catchUps.subscribe(refresh);
  token.subscribe(() => chat.set(undefined));
}
