import type { ToolOffer } from "../chat.js";

/** What chat templates put around a call, which a server leaves in the text when it cannot read the call. */
const MARKUP =
  /<[|｜]?\/?(tool[_▁ ]?calls?|function_?calls?|python_tag)|\[TOOL_(CALLS|REQUEST)\]|<function=|<invoke name=|```tool_|to=functions\./i;
const JSON_CALL = [/["'](name|tool|function)["']\s*:/, /["'](arguments|parameters|args|input)["']\s*:/];

/** Whether a reply holds a tool call that was written out, where it should have been made. */
export function holdsCall(text: string, tools: readonly ToolOffer[]): boolean {
  if (MARKUP.test(text) || JSON_CALL.every((key) => key.test(text))) return true;
  const names = new Set(tools.map(({ name }) => name));
  const named = [/\b([\w-]{1,64})(?:\(|["']?[:\s]{0,4}\{)/g, /["'](?:name|tool)["']\s*:\s*["']([\w-]+)/g];
  return named.some((pattern) => [...text.matchAll(pattern)].some(([, name = ""]) => names.has(name)));
}
