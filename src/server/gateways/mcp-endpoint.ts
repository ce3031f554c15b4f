import type { Endpoint } from "../../model/command.js";
import { letOthersRun } from "../../model/pace.js";
import { PEOPLE } from "../../model/source.js";
import type { HouseMcp, HouseMcpNeeds } from "./house-mcp.js";

/** `/mcp`. The SDK is large, so a home that no host ever calls never loads it. */
export function mcpEndpoint(needs: HouseMcpNeeds): Endpoint {
  let mcp: HouseMcp | undefined;
  return {
    path: "/mcp",
    roles: [...PEOPLE, "agent"],
    takesBatches: true,
    async handle(request, caller) {
      // With no sessions, there is no stream to open and none to end.
      if (request.method !== "POST") return new Response(null, { status: 405, headers: { allow: "POST" } });
      if (!mcp) {
        const { HouseMcp } = await import("./house-mcp.js");
        mcp ??= new HouseMcp(needs);
        // The calls that came during the loading would else all start in one turn.
        await letOthersRun();
      }
      return mcp.handle(request, caller);
    },
  };
}
