import { z } from "zod";
import type { Note } from "../../model/agent.js";
import { type Clock, isoTime } from "../../model/clock.js";
import type { HandlerOutcome } from "../../model/handler.js";
import type { KeyValueStore } from "../../model/key-value-store.js";
import { type ActionTool, handling, takes, text } from "./action-tool.js";

const MAX_NOTES = 100;
const MAX_NOTE_LENGTH = 500;

/** Oldest first. */
export function listNotes(keyValues: KeyValueStore<Note>): Note[] {
  return keyValues
    .entries()
    .map(([, note]) => note)
    .sort((a, b) => a.at.localeCompare(b.at));
}

function noteWrite(keyValues: KeyValueStore<Note>, clock: Clock): ActionTool {
  const written = z.strictObject({ text: z.string().trim().min(1).max(MAX_NOTE_LENGTH) });
  return {
    action: "note.write",
    risk: "write_reversible",
    description: "Remember something for later conversations.",
    parameters: takes({ text: text() }, ["text"]),
    handler: {
      ...handling(written, (params, { id, tainted, source }): HandlerOutcome => {
        if (keyValues.entries().length >= MAX_NOTES)
          return { status: "refused", detail: `There are ${MAX_NOTES} notes. A person must delete some.` };
        // Its key is the request's id, which is unique, so no note can replace another.
        // Nobody knows what an outside agent has read.
        const outside = source.kind !== "person" && source.role !== undefined;
        keyValues.put(id, { id, at: isoTime(clock.now()), text: params.text, tainted: tainted || outside });
        return { status: "done", detail: "The note is kept." };
      }),
      undo: {
        capture: ({ id }) => ({ note: id }),
        async restore({ params }) {
          keyValues.delete(String(params.note));
          return { status: "done", detail: "The note is deleted." };
        },
      },
    },
  };
}

/** The notes that taint have a tool of their own, so that one of them does not spoil all the others. */
function noteRead(keyValues: KeyValueStore<Note>, tainted: boolean): ActionTool {
  return {
    action: tainted ? "note.read_untrusted" : "note.read",
    risk: "read",
    description: tainted
      ? "Read the notes made from outside text. Afterwards your changes need approval."
      : "Read what you were asked to remember.",
    parameters: takes({}),
    origin: () => "notes that were written after reading outside text",
    handler: {
      read: true,
      freeText: tainted,
      ...handling(z.strictObject({}), () => {
        const notes = listNotes(keyValues).filter((note) => note.tainted === tainted);
        return { status: "done", data: { notes: notes.map((note) => note.text) } };
      }),
    },
  };
}

export function noteTools(keyValues: KeyValueStore<Note>, clock: Clock): ActionTool[] {
  const anyTainted = keyValues.entries().some(([, note]) => note.tainted);
  return [
    noteWrite(keyValues, clock),
    noteRead(keyValues, false),
    ...(anyTainted ? [noteRead(keyValues, true)] : []),
  ];
}
