import type { IncomingMessage } from "node:http";
import { MessageChannel } from "node:worker_threads";

/** What is transferred to a closed port is freed. Node 20 has no `ArrayBuffer.transfer`, which would do the same. */
const nowhere = new MessageChannel().port1;
nowhere.close();

/**
 * Frees a body, or a piece of one, now, and leaves it empty. Node allocates each piece outside the heap, where the collector
 * lets some 60 MiB of them pile up before it looks.
 */
export function freeChunk({ buffer, byteLength }: Buffer): void {
  // A piece of a larger buffer shares its memory with others.
  const isWhole = buffer instanceof ArrayBuffer && buffer.byteLength === byteLength;
  if (isWhole && byteLength > 0) nowhere.postMessage(null, [buffer]);
}

/** Reads what is left of a body into nothing, so that a caller who is still sending gets to hear the answer. */
export function discardBody(request: IncomingMessage): void {
  if (!request.readableEnded) request.on("data", freeChunk).resume();
}
