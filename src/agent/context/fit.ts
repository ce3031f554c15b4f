import { isRecord, mapValues } from "../../model/json.js";
import type { ChatRequest, Message } from "../chat.js";
import type { ModelSettings } from "../settings.js";
import { shed } from "./shed.js";
import { contextOf, messageTokens, requestTokens, sum } from "./size.js";

/** Enough for a verdict, and for the warning beside outside text. */
const SHORTEST_RESULT_LENGTH = 240;
const CUT = " [Cut off for lack of room. Ask for less.]";

/** How much a model may be sent. The rest of its context is for the answer. */
export function roomOf(model: ModelSettings): number {
  const context = contextOf(model);
  return context - Math.min(model.max_output_tokens, Math.floor(context / 5));
}

function shorten(value: unknown, length: number): unknown {
  const text = typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  if (text.length <= length + CUT.length) return value;
  const start = text.slice(0, length);
  // Not inside a number, where 21 would read as 2.
  const end = Math.max(...[",", " ", "\n"].map((mark) => start.lastIndexOf(mark)));
  return start.slice(0, end > 0 ? end : length) + CUT;
}

/** Cuts inside each result's keys, which say how far it can be trusted. */
function withResultsCut(messages: readonly Message[], length: number): Message[] {
  return messages.map((message) =>
    message.role === "tool" && isRecord(message.content)
      ? { ...message, content: mapValues(message.content, (value) => shorten(value, length)) }
      : message,
  );
}

/** The longest results give way, so that the turn keeps something of each. */
export function cutToFit(messages: readonly Message[], room: number): readonly Message[] {
  let cut = messages;
  let length = JSON.stringify(messages).length;
  while (sum(cut, messageTokens) > room && length > SHORTEST_RESULT_LENGTH) {
    length = Math.max(SHORTEST_RESULT_LENGTH, Math.floor(length * 0.85));
    cut = withResultsCut(messages, length);
  }
  return cut;
}

/** A request that fits the model's context. A server that is sent more may drop the question. */
export function fit(request: ChatRequest, model: ModelSettings): ChatRequest {
  const room = roomOf(model) - requestTokens({ ...request, memory: [], messages: [] });
  const spare = room - sum(request.messages, messageTokens);
  const least = sum(withResultsCut(request.messages, SHORTEST_RESULT_LENGTH), messageTokens);
  if (least > room)
    throw new Error(
      `This turn does not fit its context of ${contextOf(model)} tokens. Ask for less, or give it a larger context`,
    );
  // Earlier words outlast this turn's results, up to half of the room: a long talk must still be able to read.
  const roomForWords = Math.max(spare, Math.min(room / 2, room - least));
  const memory = shed(request.memory ?? [], spare, messageTokens, roomForWords);
  return {
    ...request,
    memory,
    messages: cutToFit(request.messages, room - sum(memory.flat(), messageTokens)),
  };
}
