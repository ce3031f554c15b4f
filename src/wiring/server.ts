import type { Core, Part } from "./part.js";

export function wireServer(_core: Core, _parts: readonly Part[]): Part {
  return {};
}
