import { hash } from "node:crypto";
import { z } from "zod";
import { definitionOf } from "../../connectors/settings.js";
import { defineCommand } from "../model/command.js";
import { CallError } from "../model/errors.js";
import { canonicalJson, own } from "../model/json.js";
import { type Caller, sourceOf } from "../model/source.js";
import { type TrialResult, trialResult } from "../model/trial.js";
import { Trial } from "../trial/trial.js";
import type { Core, Service } from "./service.js";
import type { Settings } from "./settings.js";

/** Runs batteries' trials, and keeps their passes. `devices` have their mapping files written out. */
export function wireTrials(
  { clock, home, view, controls, bind, keyValues }: Core,
  devices: Settings["devices"],
  markUntried: (device: string, isUntried: boolean) => void,
): Service {
  const passes = keyValues("battery_trials");
  const running = new Set<string>();
  const stopping = new AbortController();

  /** A pass is stored under all that it depends on, so another address or mapping has none. */
  const keyOf = (id: string): string | undefined => {
    const device = own(devices, id);
    const terms = device && definitionOf(device).trialTerms?.(device);
    return terms && hash("sha256", canonicalJson(terms));
  };

  const record = (id: string, { passed, steps }: TrialResult): void => {
    const key = keyOf(id);
    if (!key) return;
    if (passed) passes.put(key, clock.now());
    else if (steps.some(({ finding }) => finding === "disagreed")) passes.delete(key);
    markUntried(id, passes.get(key) === undefined);
  };

  const run = async (id: string, caller: Caller, gone: AbortSignal): Promise<TrialResult> => {
    const [door, device] = [bind(sourceOf(caller)), own(devices, id)];
    const release = async (): Promise<void> => {
      if (stopping.signal.aborted) return;
      door.endLeases(id);
      for (const { property, by } of view.holds(id))
        if (by === caller.name) await controls.endHold(caller, id, property);
    };
    const policy = view.policy("battery.set", "person", id);
    const effects = device && definitionOf(device).modeEffects?.(device);
    const ended = AbortSignal.any([gone, stopping.signal]);
    const result = await new Trial(id, { clock, home, door, policy, effects, release }, ended).run();
    if (ended.aborted)
      throw new CallError("unavailable", "The trial was cut short. Its lease ends by itself.");
    record(id, result);
    return result;
  };

  for (const id of Object.keys(devices)) {
    const key = keyOf(id);
    if (key) markUntried(id, passes.get(key) === undefined);
  }
  return {
    commands: [
      defineCommand({
        name: "device.try",
        summary: "Take a battery through its modes, and compare its flow. It answers after some minutes",
        route: { method: "POST", path: "/v1/devices/:device/try" },
        roles: ["owner"],
        input: z.strictObject({ device: z.string().max(64) }),
        output: trialResult,
        run({ device: id }, caller, gone) {
          if (running.has(id)) throw new CallError("conflict", `${id} is being tried already.`);
          running.add(id);
          return run(id, caller, gone).finally(() => running.delete(id));
        },
      }),
    ],
    stop: () => stopping.abort(),
  };
}
