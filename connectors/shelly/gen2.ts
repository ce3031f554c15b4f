import type { Report } from "../../src/model/connector.js";
import { messageOf } from "../../src/model/errors.js";
import { isRecord } from "../../src/model/json.js";
import type { State } from "../../src/model/kinds.js";
import { SENT } from "../driver.js";
import { TIMED_OUT } from "../http/poller.js";
import { dig, numberOf } from "../payload.js";
import { type ShellyApi, UNCALIBRATED } from "./api.js";
import { isUncalibrated, type Output, outputOf, readGen2, statusOfComponents } from "./gen2-status.js";
import { explainCode, type Rpc } from "./rpc.js";
import type { ShellyDevice } from "./settings.js";

const FIRST_TRV = 200;
/** The gateway gave up waiting for a valve, which may have heard it. */
const DEADLINE_EXCEEDED = -104;

export interface Gen2Api extends ShellyApi {
  readPush(changed: unknown): Report;
}

function orderFor(
  output: Output,
  id: number,
  params: State,
  flipAfterS: number | undefined,
): [string, object] {
  const { on, brightness, position, setpoint, mode } = params;
  switch (output.component) {
    case "Switch":
      return ["Switch.Set", { id, on, toggle_after: flipAfterS }];
    case "Cover":
      if (isUncalibrated(output)) return [position === 0 ? "Cover.Close" : "Cover.Open", { id }];
      return ["Cover.GoToPosition", { id, pos: position }];
    case "Thermostat": {
      const enable = mode === undefined ? undefined : mode !== "off";
      return ["Thermostat.SetConfig", { id, config: { id, target_C: setpoint, enable } }];
    }
    case "BluTRV":
      return ["BluTRV.Call", { id, method: "Trv.SetTarget", params: { id: 0, target_C: setpoint } }];
    default:
      return [`${output.component}.Set`, { id, on, brightness }];
  }
}

export function gen2Api(device: ShellyDevice, rpc: Rpc): Gen2Api {
  const { kind } = device;
  let channel = device.channel ?? 0;
  /** As of the last status, which says how it takes commands. */
  let output: Output = {};
  let workingMode = "heat";

  const ask = async (method: string, params: object, signal: AbortSignal): Promise<unknown> => {
    const reply = await rpc.call(method, params, signal);
    if ("errorCode" in reply) throw new Error(explainCode(reply.errorCode));
    return reply.result;
  };
  /** A gateway lists its valves apart from its status, a few on each page. */
  const findValve = async (signal: AbortSignal, offset = 0): Promise<unknown> => {
    const page = await ask("Shelly.GetComponents", { dynamic_only: true, offset }, signal);
    const status = statusOfComponents(page);
    const next = offset + Object.keys(status).length;
    const more = next > offset && next < (numberOf(dig(page, "total")) ?? 0);
    return more && !(`blutrv:${channel}` in status) ? findValve(signal, next) : status;
  };
  const findOutput = async (signal: AbortSignal): Promise<unknown> => {
    if (kind === "thermostat" && channel >= FIRST_TRV) return findValve(signal);
    const status = await ask("Shelly.GetStatus", {}, signal);
    if (kind !== "thermostat") return status;
    if (outputOf(status, kind, channel).component === "Thermostat") {
      const config = await ask("Thermostat.GetConfig", { id: channel }, signal);
      workingMode = dig(config, "type") === "cooling" ? "cool" : "heat";
      return status;
    }
    if (device.channel !== undefined || output.component) return status;
    // With no thermostat of its own and no channel named, it stands for its first valve.
    channel = FIRST_TRV;
    return findValve(signal);
  };

  return {
    abilities() {
      if (kind !== "thermostat") return {};
      // Not every change of a thermostat is pushed.
      const polled = { pollMs: device.poll };
      if (output.component !== "Thermostat") return polled;
      return { ...polled, offers: { setpoint: {}, mode: { values: ["off", workingMode] } } };
    },
    readPush: (changed) => readGen2(changed, kind, channel, workingMode).report,
    async status(signal) {
      try {
        await rpc.open(signal);
        const status = await findOutput(signal);
        if (!isRecord(status)) return undefined;
        const found = outputOf(status, kind, channel);
        if (found.component) output = found;
        return readGen2(status, kind, channel, workingMode);
      } catch (error) {
        if (signal.reason !== TIMED_OUT) throw error;
        // A socket to a Shelly that lost power stays open for a long time.
        rpc.drop();
        throw TIMED_OUT;
      }
    },
    async set(params, flipAfterS, signal) {
      if (!rpc.isOpen || !output.component)
        return { status: "not_sent", detail: "The Shelly is not connected." };
      if (isUncalibrated(output) && params.position !== 0 && params.position !== 100) return UNCALIBRATED;
      try {
        // The result holds the earlier state at most, so only a status can confirm.
        const reply = await rpc.call(...orderFor(output, channel, params, flipAfterS), signal);
        if (!("errorCode" in reply)) return SENT;
        const detail = `The command was not taken: ${explainCode(reply.errorCode)}.`;
        return { status: reply.errorCode === DEADLINE_EXCEEDED ? "unknown" : "refused", detail };
      } catch (error) {
        return { status: "unknown", detail: `The command left, but ${messageOf(error)}.` };
      }
    },
  };
}
