import { z } from "zod";
import type { Clock } from "../../model/clock.js";
import type { Endpoint } from "../../model/command.js";
import type { Permits } from "../../model/door.js";
import { HOUR_MS } from "../../model/duration.js";
import { CallError } from "../../model/errors.js";
import { isCleared } from "../../model/gateway.js";
import type { KeyValueStore } from "../../model/key-value-store.js";
import type { Log } from "../../model/log.js";
import type { Caller } from "../../model/source.js";
import { explainRefusal } from "../../model/words/programs.js";
import { asGateway, GATEWAYS } from "./permits.js";

/** LiteLLM adds the rest to its `api_base`, which is `/v1/litellm`. */
const PATH = "/v1/litellm/beta/litellm_basic_guardrail_api";
const COMPLETION = "llm.completion";
/** Longer than any completion streams. */
const REMEMBER_MS = HOUR_MS;

/** All that is read of a call. Prompts, answers and headers are neither judged nor kept. */
const hookCall = z.object({
  input_type: z.enum(["request", "response"]),
  model: z.string().nullish(),
  litellm_call_id: z.string().nullish(),
  request_data: z.object({ user_api_key_alias: z.string().nullish() }).nullish(),
});
type HookCall = z.infer<typeof hookCall>;

/** LiteLLM lets a call through on any answer but this exact word. */
type HookAnswer = { action: "NONE" } | { action: "BLOCKED"; blocked_reason: string };

/** The completions that were let through under one call id. A client can choose that id, and use it again. */
export interface Completions {
  unreported: string[];
  forgetAtMs: number;
}

export interface GuardrailNeeds {
  permits: Permits;
  keyValues: KeyValueStore<Completions>;
  clock: Clock;
  log: Log;
}

function blocked(reason: string): HookAnswer {
  return { action: "BLOCKED", blocked_reason: reason };
}

function keyOf(caller: Caller, { litellm_call_id }: HookCall): string {
  return `${caller.name}/${litellm_call_id?.slice(0, 200) ?? ""}`;
}

class Guardrail {
  private sweptAtMs = -Infinity;

  constructor(private readonly needs: GuardrailNeeds) {}

  /** Every request is decided afresh. With the call id as its id, one permit could be replayed for good. */
  async beforeCall(call: HookCall, caller: Caller): Promise<HookAnswer> {
    const { permits, keyValues, clock } = this.needs;
    const alias = call.request_data?.user_api_key_alias?.slice(0, 200);
    const result = await permits.decide(caller, {
      action: COMPLETION,
      params: call.model ? { model: call.model } : {},
      // The same for each retry, so that retries join one card.
      reason: alias ? `Through LiteLLM, with the key ${JSON.stringify(alias)}` : "Through LiteLLM",
    });
    if (!isCleared(result)) return blocked(explainRefusal(result));
    this.sweep();
    const key = keyOf(caller, call);
    const unreported = [
      ...(keyValues.get(key)?.unreported ?? []),
      ...(result.outcome === "permitted" ? [result.id] : []),
    ];
    keyValues.putLater(key, { unreported, forgetAtMs: clock.now() + REMEMBER_MS });
    return { action: "NONE" };
  }

  /** A stream comes here several times, with no mark on the last. A provider's failure never comes. */
  async afterCall(call: HookCall, caller: Caller): Promise<HookAnswer> {
    const { permits, keyValues } = this.needs;
    const key = keyOf(caller, call);
    const completions = keyValues.get(key);
    // LiteLLM skips the first hook for a request with no text. That cannot be stopped, but it gains nothing.
    if (!completions) return blocked("Withheld: Hearthgate was not asked before this completion was made.");
    const id = completions.unreported.at(-1);
    if (id !== undefined) {
      keyValues.putLater(key, { ...completions, unreported: completions.unreported.slice(0, -1) });
      // A permit that has lapsed is `unconfirmed` already, which is no reason to withhold the answer.
      await permits.report(caller, id, "executed").catch((error: unknown) => {
        if (!(error instanceof CallError)) throw error;
      });
    }
    return { action: "NONE" };
  }

  private sweep(): void {
    const { keyValues, clock } = this.needs;
    if (clock.monotonic() - this.sweptAtMs < REMEMBER_MS) return;
    this.sweptAtMs = clock.monotonic();
    for (const [key, { forgetAtMs }] of keyValues.entries())
      if (forgetAtMs < clock.now()) keyValues.putLater(key, undefined);
  }
}

/** LiteLLM's generic guardrail API, which puts its completions under the action `llm.completion`. */
export function litellmEndpoint(needs: GuardrailNeeds): Endpoint {
  const guardrail = new Guardrail(needs);
  const answer = async (body: unknown, caller: Caller): Promise<HookAnswer> => {
    const call = hookCall.safeParse(body).data;
    if (!call) return blocked("Not done: Hearthgate cannot read this guardrail call.");
    return call.input_type === "request"
      ? guardrail.beforeCall(call, caller)
      : guardrail.afterCall(call, caller);
  };
  return {
    path: PATH,
    roles: GATEWAYS,
    tokenHeader: "x-api-key",
    async handle(request, caller) {
      if (request.method !== "POST") return new Response(null, { status: 405, headers: { allow: "POST" } });
      const body: unknown = await request.json().catch(() => undefined);
      // LiteLLM can be told to pass a call on an HTTP error, so a fault of ours is a block too.
      const failed = (error: unknown): HookAnswer => {
        if (error instanceof CallError) return blocked(`Not done: ${error.message}`);
        needs.log.error({ err: error }, "A LiteLLM call could not be decided, and was blocked");
        return blocked("Not done: Hearthgate could not decide. Its log says why.");
      };
      return Response.json(await answer(body, asGateway(caller)).catch(failed));
    },
  };
}
