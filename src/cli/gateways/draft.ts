import { draftPolicy, listTools } from "../../gateways/draft-policy.js";
import { toolActionPrefix } from "../../model/gateway.js";
import { warn } from "./shared.js";

export async function printDraft(
  command: [string, ...string[]],
  name: string | undefined,
  version: string,
): Promise<void> {
  const { text, skipped } = draftPolicy(await listTools(command, version), toolActionPrefix(name));
  for (const tool of skipped)
    warn(`No action can have the name of the tool "${tool}", so the proxy will refuse it.`);
  process.stdout.write(text);
}
