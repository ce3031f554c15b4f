import type { Endpoint } from "../../model/command.js";
import { PEOPLE } from "../../model/source.js";
import type { HouseMcp, HouseMcpNeeds } from "./house-mcp.js";

/** `/mcp`. The SDK is large, so a home that no host ever calls never loads it. */
export function mcpEndpoint(needs: HouseMcpNeeds): Endpoint {
  let loaded: Promise<HouseMcp> | undefined;
  return {
    path: "/mcp",
    roles: [...PEOPLE, "agent"],
    takesBatches: true,
    async handle(request, caller) {
      // With no sessions, there is no stream to open and none to end.
      if (request.method !== "POST") return new Response(null, { status: 405, headers: { allow: "POST" } });
      loaded ??= import("./house-mcp.js").then(({ HouseMcp }) => new HouseMcp(needs));
      return (await loaded).handle(request, caller);
    },
  };
}
