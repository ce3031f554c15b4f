import type { AgentPart } from "./agent.js";
import type { Core, Part } from "./part.js";

export function wireGateways(_core: Core, _peers: { agent: AgentPart }): Part {
  return {};
}
