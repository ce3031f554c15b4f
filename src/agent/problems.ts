import type { KeyPath } from "../model/problem.js";
import { touchesPrivate } from "./guards/confine.js";
import type { AgentSettings } from "./settings.js";

/** The paths in the agent's settings that would lay open the home's own files. */
export function pathProblems(
  { files, mcp_servers }: AgentSettings,
  directory: string,
): { path: KeyPath; sentence: string }[] {
  const mounted = Object.entries(mcp_servers).flatMap(([name, server]) =>
    (["read_paths", "write_paths"] as const).flatMap((key) =>
      server[key].map((folder, index) => ({ folder, path: ["mcp_servers", name, key, index] })),
    ),
  );
  return [...(files ? [{ folder: files, path: ["files"] }] : []), ...mounted]
    .filter(({ folder }) => touchesPrivate(directory, folder))
    .map(({ path }) => ({
      path,
      sentence: `agent.${path.slice(0, 3).join(".")} would expose the home's config, data, policies or rules. Name a folder of its own, such as ./files.`,
    }));
}
