import { describeParams } from "../../model/action.js";
import { isoTime } from "../../model/clock.js";
import { DAY_MS, HOUR_MS } from "../../model/duration.js";
import { formatLocalTime } from "../../model/local-time.js";
import { describeSource } from "../../model/source.js";
import { type Ask, type Difference, timeOf } from "./asks.js";
import type { Replay } from "./replay.js";

// A replay in words.

const AS_RECORDED =
  "Sensors are replayed as recorded: a room does not get warmer because a rule would have heated it.";
const CUT_SHORT = "The rules asked so often that the replay was cut short there.";

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function lengthOf({ fromMs, toMs }: Replay): string {
  const [unitMs, unit] = toMs - fromMs >= 2 * DAY_MS ? [DAY_MS, "day"] : [HOUR_MS, "hour"];
  return toMs - fromMs < HOUR_MS ? "under an hour" : counted(Math.round((toMs - fromMs) / unitMs), unit);
}

function verdictOf({ outcome, reason }: Ask): string {
  if (outcome === "permitted") return "sent";
  return outcome === "dry_run" ? "only rehearsed" : `${outcome} (${reason})`;
}

function grouped<Item>(items: readonly Item[], keyOf: (item: Item) => string): [string, Item[]][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups];
}

/** What one rule would have done, for the card on which an owner approves it. */
export function summariseDraft(replay: Replay, id: string): string {
  const asks = replay.replayed.filter(({ source }) => source.kind === "rule" && source.name === id);
  const verdicts = grouped(asks, verdictOf).map(([verdict, { length }]) => `${length} ${verdict}`);
  const [messages, turns] = [replay.messages.get(id), replay.turns.get(id)];
  const deeds = [
    asks.length > 0 && `made ${counted(asks.length, "request")} (${verdicts.join(", ")})`,
    messages && `sent ${counted(messages, "message")}`,
    turns && `started ${counted(turns, "turn")} of the agent`,
  ].filter(Boolean);
  const sentence = `In the record of ${lengthOf(replay)}, it would have ${deeds.join(" and ") || "done nothing"}.`;
  return [sentence, replay.cutShort && CUT_SHORT, AS_RECORDED].filter(Boolean).join(" ");
}

function describeDifference({ recorded, replayed }: Difference): string {
  const { source, request, params, purpose } = (recorded ?? replayed) as Ask;
  const who = purpose === "lease_end" ? "the end of a rule's lease" : describeSource(source);
  const what = `${request.device ?? request.action} ${describeParams(params)}`.trim();
  const was = recorded ? `was ${verdictOf(recorded)}` : "was not asked";
  const would = replayed ? `would be ${verdictOf(replayed)}` : "would not be asked";
  return `${who}, ${what}${request.for ? ` for ${request.for}` : ""}: ${was}, ${would}`;
}

/** For the terminal. Unless `all` is set, a difference that recurs takes one line. */
export function reportReplay(replay: Replay, timeZone: string, all: boolean): string[] {
  const { fromMs, toMs, recorded, replayed, differences } = replay;
  const time = (atMs: number): string => formatLocalTime(atMs, timeZone);
  const groups = all
    ? differences.map((one): [string, Difference[]] => [describeDifference(one), [one]])
    : grouped(differences, describeDifference);
  const lines = groups.map(([text, alike]) => {
    const times = alike.map(timeOf);
    const recurs = times.length > 1 ? ` (${times.length} times, last at ${time(times.at(-1) ?? 0)})` : "";
    return `  ${time(times[0] ?? 0)}  ${text}${recurs}`;
  });
  const tally = (counts: Map<string, number>, verb: (count: number) => string): string[] =>
    [...counts].map(([rule, count]) => `The rule "${rule}" would have ${verb(count)}.`);
  return [
    `Replayed ${lengthOf(replay)}, from ${time(fromMs)} to ${time(toMs)}. No device was touched.`,
    AS_RECORDED,
    "",
    `${counted(recorded.length, "request")} on record, and ${replayed.length} with the files as they are now.`,
    differences.length === 0 ? "Nothing would differ." : `${counted(differences.length, "difference")}:`,
    ...lines,
    ...tally(replay.messages, (count) => `sent ${counted(count, "message")}`),
    ...tally(replay.turns, (count) => `started ${counted(count, "turn")} of the agent`),
  ];
}

export function replayAsJson({
  fromMs,
  toMs,
  recorded,
  replayed,
  differences,
  messages,
  turns,
}: Replay): object {
  const shown = (ask: Ask | undefined): object | undefined => {
    if (!ask) return undefined;
    const { atMs, source, request, params, outcome, reason, purpose } = ask;
    const { action, device } = request;
    return { at: isoTime(atMs), source, action, device, params, for: request.for, outcome, reason, purpose };
  };
  return {
    from: isoTime(fromMs),
    to: isoTime(toMs),
    note: AS_RECORDED,
    requests: { recorded: recorded.length, replayed: replayed.length },
    differences: differences.map((one) => ({ recorded: shown(one.recorded), replayed: shown(one.replayed) })),
    messages: Object.fromEntries(messages),
    agent_turns: Object.fromEntries(turns),
  };
}
