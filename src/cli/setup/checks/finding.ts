export interface Verdict {
  level: "ok" | "warning" | "fault";
  found: string;
  /** What to do about it. */
  mend?: string;
}

export interface Finding extends Verdict {
  subject: string;
}
