// Prometheus's text exposition format, version 0.0.4.

export const CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

export type Labels = Readonly<Record<string, string>>;
export type Sample = readonly [labels: Labels, value: number | boolean, suffix?: string];

export interface Family {
  name: string;
  type: "counter" | "gauge" | "histogram";
  /** One line, with no backslash. */
  help: string;
  samples: readonly Sample[];
}

function quote(value: string): string {
  return `"${value.replace(/[\\"]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}

function linesOf({ name, type, help, samples }: Family): string[] {
  const lines = samples.map(([labels, value, suffix = ""]) => {
    const pairs = Object.entries(labels).map(([label, text]) => `${label}=${quote(text)}`);
    return `${name}${suffix}${pairs.length > 0 ? `{${pairs.join(",")}}` : ""} ${Number(value)}`;
  });
  return [`# HELP ${name} ${help}`, `# TYPE ${name} ${type}`, ...lines];
}

export function exposition(families: readonly Family[]): string {
  return `${families.flatMap(linesOf).join("\n")}\n`;
}
