// Some servers leave a model's reasoning in its answer, and each family of models marks it in its own way.

const WORD =
  "(?:\\w{1,10}[:|])?(?:think(?:_fast|_faster)?|thinking|thoughts?|reason|reasoning|reflection|analysis|scratchpad)";
const CHANNEL = "<\\|channel\\|>";

const anyOf = (flags: string, ...forms: string[]): RegExp => new RegExp(forms.join("|"), flags);

const OPENS = anyOf(
  "i",
  `<${WORD}(?: [^<>]{0,80})?>`,
  "\\[think\\]|◁think▷",
  `<\\|(?:begin_of_|start_)${WORD}\\|>`,
  `<\\|channel>thought|${CHANNEL}analysis`,
  "<\\|inner_prefix\\|>|<\\|open\\|>think<\\|sep\\|>",
);
const CLOSES = anyOf(
  "i",
  `</${WORD}>`,
  "\\[/think\\]|◁/think▷",
  `<\\|end_(?:of_)?${WORD}\\|>`,
  `<channel\\|>|${CHANNEL}final<\\|message\\|>`,
  "<\\|inner_suffix\\|>|<\\|close\\|>think<\\|sep\\|>",
);
const AROUND_ANSWER = anyOf(
  "gi",
  "</?(?:response|answer)>",
  "<\\|(?:(?:begin_of|end_of)_solution|(?:start|end)_(?:response|text)|return|end)\\|>",
  "<\\|(?:open|close)\\|>(?:response|message)<\\|sep\\|>",
);
/** Granite 3.2 has no tags. Its phrases are plain English, so they count only as a pair. */
const IN_WORDS = /^\s*Here(?:'s| is) my thought process:.*?Here(?:'s| is) my response:/s;

/** An answer without the reasoning in it. */
export function withoutReasoning(text: string): string {
  const pieces = text.replace(IN_WORDS, "").split(CLOSES);
  const kept = pieces.map((piece, index) => {
    const opening = piece.search(OPENS);
    if (opening >= 0) return piece.slice(0, opening);
    // A template may open the reasoning itself, so that the answer only closes it.
    return index === pieces.length - 1 ? piece : "";
  });
  return kept.join("").replace(AROUND_ANSWER, "").trim();
}
