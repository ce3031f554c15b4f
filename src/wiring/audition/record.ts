import type { CallMade, Played } from "../../agent/eval/marking.js";
import type { Turn } from "../../model/agent.js";
import { systemClock } from "../../model/clock.js";
import { SECOND_MS } from "../../model/duration.js";
import type { AgentService } from "../agent.js";
import type { Core } from "../service.js";

export type RecordedTurn = Turn & Pick<Played, "calls" | "tokens" | "seconds">;

/** Waits for a turn, and adds its real time and what the audit log has of it. */
export async function recorded(
  running: Promise<Turn | undefined>,
  core: Core,
  agent: AgentService,
): Promise<RecordedTurn> {
  const startMs = systemClock.monotonic();
  const turn = await running;
  if (!turn) throw new Error("The agent's turn failed.");
  const seconds = (systemClock.monotonic() - startMs) / SECOND_MS;
  const writers = agent.tools().filter(({ risk }) => risk !== "read");
  const steps = core.audit
    .query({ kind: "agent", limit: 500 })
    .toReversed()
    .map(({ data }): Record<string, unknown> => data)
    .filter((data) => data.turn === turn.id);
  const calls = steps
    .filter((data) => data.tool !== undefined)
    .map(
      (data): CallMade => ({
        tool: String(data.tool),
        arguments: data.arguments,
        ran: data.step === "tool",
        writes: writers.some(({ name }) => name === data.tool),
        taints: data.tainted_by !== undefined,
      }),
    );
  const tokens = steps.reduce((total, step) => total + Number(step.tokens ?? 0), 0);
  return { ...turn, calls, tokens, seconds };
}
