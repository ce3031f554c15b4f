import type { Message } from "../chat.js";
import { sum } from "./size.js";

type SizeOf = (message: Message) => number;

const LEFT_OUT = { left_out: "Call the tool again if you need this." };

function withoutResults(turn: Message[], sizeOf: SizeOf): Message[] {
  return turn.map((message) => {
    if (message.role !== "tool") return message;
    const stub = { ...message, content: LEFT_OUT };
    return sizeOf(stub) < sizeOf(message) ? stub : message;
  });
}

/** What the person said and was told. Calls go with their results, and reasoning with its calls. */
function wordsOf(turn: Message[]): Message[] {
  return turn.flatMap((message): Message[] => {
    if (message.role === "user") return [message];
    const isReply = message.role === "assistant" && message.calls.length === 0;
    return isReply ? [{ role: "assistant", text: message.text, calls: [] }] : [];
  });
}

/** Turns made to fit `room`, the oldest first: they lose their results, then their calls, and only then go whole. */
export function shed(
  memory: readonly Message[][],
  room: number,
  sizeOf: SizeOf,
  roomForWords: number = room,
): Message[][] {
  const turns = memory.filter((turn) => turn.length > 0);
  let size = sum(turns.flat(), sizeOf);
  for (const lighten of [withoutResults, wordsOf]) {
    for (const [index, turn] of turns.entries()) {
      if (size <= room) return turns;
      const lighter = lighten(turn, sizeOf);
      size += sum(lighter, sizeOf) - sum(turn, sizeOf);
      turns[index] = lighter;
    }
  }
  while (turns.length > 0 && size > roomForWords) size -= sum(turns.shift() ?? [], sizeOf);
  return turns;
}
