import type { ComponentChildren, VNode } from "preact";

// The Markdown that models write: emphasis, code, headings, lists and tables. It becomes elements, never HTML.
// A link stays text beside its address, since a model that was steered must not hand anyone a link to tap.

const SPAN =
  /(`[^`\n]+`|\*\*[^\n]+?\*\*|(?<![\w*])[*_](?![\s*_])[^*_\n]+(?<!\s)[*_](?![\w*])|\[[^[\]\n]+\]\([^()\s]+\))/;

/** What starts a line of each kind. Any other line is prose. */
const STARTS = {
  rule: /^\s*([-*_])\1{2,}\s*$/,
  heading: /^#{1,6}\s+/,
  bullet: /^\s*[-*+]\s+/,
  numbered: /^\s*\d+[.)]\s+/,
  table: /^\s*\|/,
  blank: /^\s*$/,
};
type Kind = keyof typeof STARTS | "prose";

function spans(text: string): ComponentChildren {
  return text.split(SPAN).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part.startsWith("`")) return <code key={index}>{part.slice(1, -1)}</code>;
    if (part.startsWith("**")) return <strong key={index}>{spans(part.slice(2, -2))}</strong>;
    if (part.startsWith("[")) return part.slice(1).replace("](", " (");
    return <em key={index}>{part.slice(1, -1)}</em>;
  });
}

function Table({ lines }: { lines: string[] }): VNode {
  const rows = lines
    .filter((line) => !/^[\s|:-]+$/.test(line))
    .map((line) =>
      line
        .trim()
        .replace(/^\||\|$/g, "")
        .split("|"),
    );
  return (
    <table>
      <tbody>
        {rows.map((cells, row) => {
          const Cell = row === 0 ? "th" : "td";
          return (
            <tr key={row}>
              {cells.map((cell, column) => (
                <Cell key={column}>{spans(cell.trim())}</Cell>
              ))}
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

function Block({ kind, lines }: { kind: Kind; lines: string[] }): VNode | null {
  if (kind === "blank" || kind === "rule") return null;
  if (kind === "table") return <Table lines={lines} />;
  if (kind === "prose") return <p>{spans(lines.join("\n"))}</p>;
  const texts = lines.map((line) => line.replace(STARTS[kind], ""));
  if (kind === "heading") return <strong>{spans(texts.join("\n"))}</strong>;
  const items = texts.map((text, index) => <li key={index}>{spans(text)}</li>);
  return kind === "bullet" ? <ul>{items}</ul> : <ol start={Number.parseInt(lines[0] ?? "1", 10)}>{items}</ol>;
}

function blocks(text: string): VNode[] {
  const found: { kind: Kind; lines: string[] }[] = [];
  for (const line of text.split("\n")) {
    const kind = (Object.entries(STARTS).find(([, start]) => start.test(line))?.[0] ?? "prose") as Kind;
    const last = found.at(-1);
    if (last?.kind === kind) last.lines.push(line);
    else found.push({ kind, lines: [line] });
  }
  return found.map((block, index) => <Block key={index} {...block} />);
}

export function Markdown({ text }: { text: string }): VNode {
  const parts = text.split(/^```[^`\n]*$/m);
  return (
    <div class="markdown">
      {parts.map((part, index) => (index % 2 === 0 ? blocks(part) : <pre key={index}>{part.trim()}</pre>))}
    </div>
  );
}
