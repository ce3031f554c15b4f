import { setMaxListeners } from "node:events";
import { litellmEndpoint } from "../server/gateways/litellm.js";
import { mcpEndpoint } from "../server/gateways/mcp-endpoint.js";
import { permitCommands, waitCommand } from "../server/gateways/permits.js";
import { UndoChannel, undoCommands, undoEndpoint } from "../server/gateways/undo-channel.js";
import type { AgentService } from "./agent.js";
import type { Core, Service } from "./service.js";

export function wireGateways(core: Core, { agent }: { agent: Pick<AgentService, "tools"> }): Service {
  const { permits, view, events, clock, log, scrub } = core;
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const undos = new UndoChannel(view, clock);
  return {
    handlers: (action) => undos.handlerFor(action),
    commands: [
      ...permitCommands(permits),
      waitCommand({ view, events, clock, stopping: stopping.signal }),
      ...undoCommands(undos),
    ],
    endpoints: [
      mcpEndpoint({ tools: () => agent.tools(), bind: (source) => core.bind(source), clock, log, scrub }),
      litellmEndpoint({ permits, keyValues: core.keyValues("litellm_completions"), clock, log }),
      undoEndpoint(undos),
    ],
    stop() {
      stopping.abort();
      undos.close();
    },
  };
}
