import { HOUR_MS, MINUTE_MS } from "../model/duration.js";
import { own } from "../model/json.js";
import { NO_LEASE_LIMIT_MS } from "../model/kinds/definition.js";
import { KINDS, kindOfAction } from "../model/kinds.js";
import type { Cap, Policy, PolicyEntry, PolicyFile, PolicyLayer, WrittenCap } from "../model/policy.js";
import type { SourceKind } from "../model/source.js";

/** An entry or one of its overrides, and the keys that lead to it from the action. */
export interface PlacedLayer {
  path: readonly string[];
  layer: PolicyLayer;
}

/** The layers that apply, weakest first. */
export function layersOf(
  entry: PolicyEntry,
  kind: SourceKind | undefined,
  device: string | undefined,
): PlacedLayer[] {
  const forDevice = device === undefined ? undefined : own(entry.devices, device);
  const candidates = [
    { path: [], layer: entry },
    { path: ["sources", `${kind}`], layer: kind && entry.sources?.[kind] },
    { path: ["devices", `${device}`], layer: forDevice },
    { path: ["devices", `${device}`, "sources", `${kind}`], layer: kind && forDevice?.sources?.[kind] },
  ];
  return candidates.flatMap(({ path, layer }) => (layer ? [{ path, layer }] : []));
}

function capsOf(scope: string, written: readonly WrittenCap[] = []): Cap[] {
  return written.map(({ count, amount = 0, per, each }) => ({
    scope,
    per,
    ...(count === undefined
      ? { unit: "amount", limit: Math.round(amount * 100) }
      : { unit: "count", limit: count }),
    ...(each && { eachDevice: true }),
  }));
}

/** Merges the layers; the later wins. Parameters merge by name. No layer can remove a budget, `money` or its tier 3. */
export function resolvePolicy(
  action: string,
  placed: readonly PlacedLayer[],
  budgets: PolicyFile["budgets"],
): Policy {
  const layers = placed.map(({ layer }) => layer);
  const merged: PolicyLayer = Object.assign({}, ...layers);
  const capped = placed.findLast(({ layer }) => layer.caps);
  const budgetNames = new Set(layers.flatMap((layer) => layer.budgets ?? []));
  const kind = kindOfAction(action);
  const money = layers.some((layer) => layer.money);
  return {
    tier: money ? 3 : (merged.tier ?? 3),
    undo: merged.undo,
    undoWindowMs: merged.undo_window ?? 15 * MINUTE_MS,
    holdMs: merged.hold ?? HOUR_MS,
    dryRun: merged.dry_run,
    maxForMs: merged.max_for ?? (kind ? KINDS[kind].defaults.maxForMs : NO_LEASE_LIMIT_MS),
    minIntervalMs: merged.min_interval ?? 0,
    maxMove: Object.assign({}, ...layers.map((layer) => layer.max_move)),
    params: Object.assign({}, ...layers.map((layer) => layer.params)),
    caps: [
      ...capsOf([action, ...(capped?.path ?? [])].join(" "), capped?.layer.caps),
      ...[...budgetNames].flatMap((name) => capsOf(`budget ${name}`, own(budgets, name)?.caps)),
    ],
    cost: merged.cost,
    money,
    stepUp: merged.step_up ?? false,
    approvalTtlMs: merged.approval_ttl ?? HOUR_MS,
    reportWithinMs: merged.report_within ?? 10 * MINUTE_MS,
  };
}

/** The windows and limits of an action that no policy lists. A device's earlier value can still be restored. */
export function unlistedPolicy(action: string): Policy {
  return resolvePolicy(action, [{ path: [], layer: { tier: 3, undo: "restore" } }], {});
}
