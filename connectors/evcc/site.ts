import { parseJson } from "../../src/model/json.js";
import { dig, numberOf, plainText } from "../payload.js";

/** What `/api/state` says of the batteries. Flows are positive while they charge. */
export interface Site {
  /** The mode that evcc was asked for, and the one that it has applied. Each is `unknown` if there is none. */
  asked: string;
  applied: string;
  /** Undefined while evcc cannot read one of the batteries. */
  soc?: number;
  flowW?: number;
  /** The flow of those batteries that evcc can control. */
  controlledFlowW?: number;
  controllable: boolean;
}

/** Older versions wrap each answer in `result`. */
export function unwrap(text: string): unknown {
  const answer = parseJson(text);
  return dig(answer, "result") ?? answer;
}

/** Undefined for an answer that names no battery. */
export function readSite(text: string): Site | undefined {
  const site = unwrap(text);
  const battery = dig(site, "battery");
  if ((battery ?? dig(site, "batterySoc")) === undefined) return undefined;
  const listed = dig(battery, "devices") ?? battery;
  const batteries: unknown[] = Array.isArray(listed) ? listed : [];
  const [uncontrolled, unread] = [
    batteries.filter((one) => dig(one, "controllable") === false),
    batteries.filter((one) => numberOf(dig(one, "soc")) === undefined),
  ];
  const modes = {
    asked: plainText(dig(site, "batteryModeExternal") ?? "unknown"),
    applied: plainText(dig(site, "batteryMode") ?? "unknown"),
    controllable: batteries.length === 0 || uncontrolled.length < batteries.length,
  };
  // For a battery that it cannot read, evcc keeps the old total level or counts zero, and counts no power.
  if (unread.length > 0) return modes;
  const flowW = numberOf(dig(battery, "power") ?? dig(site, "batteryPower"), -1);
  const othersW = uncontrolled.reduce((sum: number, one) => sum + (numberOf(dig(one, "power"), -1) ?? 0), 0);
  return {
    ...modes,
    soc: numberOf(dig(battery, "soc") ?? dig(site, "batterySoc")),
    flowW,
    controlledFlowW: flowW === undefined ? undefined : flowW - othersW,
  };
}
