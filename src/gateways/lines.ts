export const MAX_LINE_BYTES = 32 * 1024 * 1024;
const NEWLINE = 0x0a;

/** The lines of a stream, less the empty ones. One that is too long is not kept, and comes as `undefined`. */
export async function* linesOf(stream: AsyncIterable<Uint8Array>): AsyncGenerator<string | undefined> {
  let parts: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of stream) {
    for (let start = 0; start < chunk.length; ) {
      const end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
      bytes += end - start;
      if (bytes <= MAX_LINE_BYTES) parts.push(chunk.subarray(start, end));
      start = end;
      if (chunk[end - 1] !== NEWLINE) break;
      const line = bytes <= MAX_LINE_BYTES ? Buffer.concat(parts).toString().trim() : undefined;
      parts = [];
      bytes = 0;
      if (line !== "") yield line;
    }
  }
}
