import type { Core, Part } from "./part.js";

export function wirePresence(_core: Core): Part {
  return {};
}
