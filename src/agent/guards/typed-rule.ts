import { isRecord, own } from "../../model/json.js";

// Another agent may have drafted a rule, so a model sees how it works and none of its prose.

const HIDDEN = "(text)";
const PROSE = ["description", "notify", "agent", "reason"];
const EXPRESSIONS = ["if", "while", "until", "condition", "expr"];
/** Loading a rule does not check the words below these keys against the house. */
const UNCHECKED = ["params", "otherwise", "becomes", "pressed"];
const PLAIN = /^((today|tomorrow|[\d-]{10}) )?[\w.:-]{0,32}$/;
const LITERAL_OR_COMMENT = /("""|'''|"|')((?:\\.|[^\\])*?)\1|\/\/.*/gs;

function typedText(text: string, key: string, isUnchecked: boolean): string {
  if (PROSE.includes(key)) return HIDDEN;
  if (key === "expr" || (!isUnchecked && EXPRESSIONS.includes(key))) {
    // A raw string ends where an escape would not, so no backslash is let through.
    if (text.includes("\\")) return HIDDEN;
    return text.replace(LITERAL_OR_COMMENT, (whole, quote, inner) =>
      quote && PLAIN.test(inner) ? whole : `"${HIDDEN}"`,
    );
  }
  return !isUnchecked || PLAIN.test(text) ? text : HIDDEN;
}

/** A rule as it is written, with `(text)` in place of its free text. */
export function typedRule(written: unknown, key = "", isUnchecked = false): unknown {
  if (typeof written === "string") return typedText(written, key, isUnchecked);
  if (Array.isArray(written)) return written.map((item) => typedRule(item, key, isUnchecked));
  if (!isRecord(written)) return written;
  return Object.fromEntries(
    Object.entries(written)
      .filter(([name]) => !isUnchecked || PLAIN.test(name))
      .map(([name, item]) => [name, typedRule(item, name, isUnchecked || UNCHECKED.includes(name))]),
  );
}

/** What a model sent back, with the earlier words wherever it left `(text)` standing. */
export function withEarlierText(sent: unknown, earlier: unknown, shown = typedRule(earlier)): unknown {
  if (typeof sent === "string") return sent === shown ? earlier : sent;
  const inner = (item: unknown, key: string): unknown => {
    const [before, seen] = [earlier, shown].map((part) => own(Object(part), key));
    return before === undefined ? item : withEarlierText(item, before, seen ?? null);
  };
  if (Array.isArray(sent)) return sent.map((item, index) => inner(item, String(index)));
  if (!isRecord(sent)) return sent;
  return Object.fromEntries(Object.entries(sent).map(([key, item]) => [key, inner(item, key)]));
}

export function hasHiddenText(rule: unknown): boolean {
  return JSON.stringify(rule).includes(HIDDEN);
}
