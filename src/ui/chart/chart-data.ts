/** Each is a custom property of the theme. */
export type Colour = "green" | "ember" | "blue" | "gold" | "slate";

export interface Line {
  label: string;
  colour: Colour;
  /** One for each of the chart's times. `null` is unknown, and leaves a gap. */
  values: (number | null)[];
  stepped?: boolean;
  filled?: boolean;
  dashed?: boolean;
  /** It covers only the past or only the future, so the legend names it only where it has a value. */
  partial?: boolean;
}

/** A band of the chart with a scale of its own, so that lines of different units never cross. */
export interface Lane {
  lines: Line[];
  /** Left out, it fits the values. */
  range?: [number, number];
  words(value: number): string;
}

export interface ChartData {
  timesMs: number[];
  lanes: Lane[];
  /** Marked with a line, where the chart runs on into the future. */
  nowMs?: number;
}
