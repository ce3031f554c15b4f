import type { VNode } from "preact";
import type { Taint } from "../../model/action.js";
import { exactWords } from "../words/values.js";
import { Note } from "./blocks.js";

/** What an agent read before it asked. */
export function TaintNote({ taint }: { taint: readonly Taint[] }): VNode | null {
  if (taint.length === 0) return null;
  return (
    <Note tone="warn" icon="alert">
      <p>It has read text that someone else may have written, which could be steering it.</p>
      {taint.map(({ origin, excerpt }) => (
        <blockquote key={origin + excerpt}>
          <cite>{origin}</cite>
          {exactWords(excerpt)}
        </blockquote>
      ))}
    </Note>
  );
}
