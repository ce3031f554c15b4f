import type { Log } from "../model/log.js";
import type { Part } from "./part.js";
import type { Settings } from "./settings.js";

export function wireBroker(_settings: Settings, _log: Log): Part {
  return {};
}
