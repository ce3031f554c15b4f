import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { text as readText } from "node:stream/consumers";
import { z } from "zod";
import type { HandlerOutcome } from "../../model/handler.js";
import { confine } from "../guards/confine.js";
import { type ActionTool, handling, takes, text } from "./action-tool.js";

/** What a small model's context can take beside the tools. */
export const MAX_TEXT_BYTES = 12 * 1024;
const MAX_ENTRIES = 200;
const OUTSIDE = "That path is outside the agent's folder.";

async function read(path: string): Promise<HandlerOutcome> {
  const found = await stat(path).catch(() => undefined);
  if (found?.isDirectory()) {
    const entries = await readdir(path, { withFileTypes: true });
    const names = entries.map((entry) => entry.name + (entry.isDirectory() ? "/" : "")).sort();
    return { status: "done", data: { entries: names.slice(0, MAX_ENTRIES), count: names.length } };
  }
  // A pipe or a device would never end.
  if (!found?.isFile())
    return { status: "refused", detail: 'There is no such file. The path "." lists them.' };
  const start = await readText(createReadStream(path, { end: MAX_TEXT_BYTES - 1 }));
  const rest = found.size > MAX_TEXT_BYTES ? `\n[Cut off. The file has ${found.size} bytes.]` : "";
  return { status: "done", data: start + rest };
}

export function fileRead(folder: string): ActionTool {
  const { check, run } = handling(z.strictObject({ path: z.string().max(1000).default(".") }), ({ path }) => {
    // Resolved again, since a link may have changed while the request waited.
    const real = confine(folder, path);
    return real ? read(real) : { status: "refused", detail: OUTSIDE };
  });
  return {
    action: "file.read",
    risk: "read",
    description: 'Read one of the household\'s files. The path "." lists them.',
    parameters: takes({ path: text() }, ["path"]),
    origin: ({ path = "." }) => `the file ${JSON.stringify(path)}`,
    handler: {
      read: true,
      freeText: true,
      check: (params) => check(params) ?? (confine(folder, String(params.path ?? ".")) ? undefined : OUTSIDE),
      run,
    },
  };
}
