import type { State } from "../model/kinds.js";
import type { Source } from "../model/source.js";
import type { Stretch } from "./quarters.js";

/** Values that a device should have for a stretch of time. */
export interface Step extends Stretch {
  device: string;
  action: string;
  params: State;
  why: string;
  /** The id of the goal that it serves. */
  goal?: string;
  /** In whose name it is asked for. */
  source: Source;
  /** False once what it was planned against has changed. It is then not asked for. */
  stands?: () => boolean;
}
