import type { Core, Part } from "./part.js";

export function wireNotices(_core: Core): Part {
  return {};
}
