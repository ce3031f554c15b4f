import { z } from "zod";
import type { Note } from "../../model/agent.js";
import { type Clock, isoTime } from "../../model/clock.js";
import type { HandlerCall, HandlerOutcome } from "../../model/handler.js";
import type { KeyValueStore } from "../../model/key-value-store.js";
import { type ActionTool, handling, shortId, takes, text } from "./action-tool.js";

const MAX_NOTES = 100;
const MAX_NOTE_LENGTH = 500;

/** Oldest first. */
export function listNotes(keyValues: KeyValueStore<Note>): Note[] {
  return keyValues
    .entries()
    .map(([, note]) => note)
    .sort((a, b) => a.at.localeCompare(b.at));
}

/** Nobody knows what an outside agent has read. */
function taints({ tainted, source }: HandlerCall): boolean {
  return tainted || (source.kind !== "person" && source.role !== undefined);
}

function noteWrite(keyValues: KeyValueStore<Note>, clock: Clock): ActionTool {
  const written = z.strictObject({ text: z.string().trim().min(1).max(MAX_NOTE_LENGTH) });
  return {
    action: "note.write",
    risk: "write_reversible",
    description: "Remember something for later conversations.",
    parameters: takes({ text: text() }, ["text"]),
    handler: {
      ...handling(written, (params, call): HandlerOutcome => {
        if (keyValues.entries().length >= MAX_NOTES)
          return { status: "refused", detail: `There are ${MAX_NOTES} notes. A person must delete some.` };
        // Its key is the request's id, which is unique, so no note can replace another.
        keyValues.put(call.id, {
          id: call.id,
          at: isoTime(clock.now()),
          text: params.text,
          tainted: taints(call),
        });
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

function noteRevise(keyValues: KeyValueStore<Note>, clock: Clock): ActionTool {
  const revision = z.strictObject({
    id: z.string(),
    text: z.string().trim().max(MAX_NOTE_LENGTH).default(""),
  });
  const find = (id: unknown): Note | undefined =>
    listNotes(keyValues).find((note) => shortId(note.id) === id);
  return {
    action: "note.revise",
    risk: "write_reversible",
    description: "Replace a note that no longer holds, or drop it.",
    parameters: takes({ id: text(), text: text("Leave out to drop it") }, ["id"]),
    handler: {
      ...handling(revision, ({ id, text: words }, call): HandlerOutcome => {
        const note = find(id);
        if (!note) return { status: "refused", detail: "There is no such note." };
        if (taints(call) && !note.tainted && call.terms.person === undefined)
          return {
            status: "refused",
            detail: "That note is the household's. A person can delete it in the app.",
          };
        if (words)
          keyValues.put(note.id, {
            id: note.id,
            at: isoTime(clock.now()),
            text: words,
            tainted: taints(call),
          });
        else keyValues.delete(note.id);
        return { status: "done", detail: words ? "The note is replaced." : "The note is dropped." };
      }),
      undo: {
        capture: ({ params }) => ({ note: find(params.id) ?? null }),
        conflicts: ({ params }) => (find(params.id)?.text ?? "") !== revision.parse(params).text,
        async restore({ params }) {
          const note = params.note as Note | null;
          if (note) keyValues.put(note.id, note);
          return { status: "done", detail: "The note is as it was." };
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
    offered: () => !tainted || keyValues.entries().some(([, note]) => note.tainted),
    origin: () => "notes that were written after reading outside text",
    handler: {
      read: true,
      freeText: tainted,
      ...handling(z.strictObject({}), () => {
        const notes = listNotes(keyValues).filter((note) => note.tainted === tainted);
        return {
          status: "done",
          data: { notes: notes.map((note) => note.text), ids: notes.map(({ id }) => shortId(id)) },
        };
      }),
    },
  };
}

export function noteTools(keyValues: KeyValueStore<Note>, clock: Clock): ActionTool[] {
  return [
    noteWrite(keyValues, clock),
    noteRevise(keyValues, clock),
    noteRead(keyValues, false),
    noteRead(keyValues, true),
  ];
}
