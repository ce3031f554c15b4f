import { messageOf } from "../../src/model/errors.js";
import { isRecord } from "../../src/model/json.js";
import type { State } from "../../src/model/kinds.js";
import { SENT } from "../driver.js";
import { TIMED_OUT } from "../http/poller.js";
import { UNITS } from "../mapping/units.js";
import { dig, numberOf, plainText, present } from "../payload.js";
import { originOf, type ShellyApi, type Status } from "./api.js";
import { explainCode, type Rpc } from "./rpc.js";
import type { ShellyDevice } from "./settings.js";

type Kind = ShellyDevice["kind"];

export const COMPONENTS = {
  plug: "switch",
  light: "light",
  cover: "cover",
  thermostat: "blutrv",
  sensor: "em",
};

const FIRST_TRV = 200;
/** The gateway gave up waiting for a valve, which may have heard it. */
const DEADLINE_EXCEEDED = -104;

export function channelOf({ kind, channel }: Pick<ShellyDevice, "kind" | "channel">): number {
  return channel ?? (kind === "thermostat" ? FIRST_TRV : 0);
}

function stateOf(status: unknown, kind: Kind, channel: number): Record<string, unknown> {
  const of = (component: string, ...path: string[]): unknown =>
    dig(status, `${component}:${channel}`, ...path);
  const at = (...path: string[]): unknown => of(COMPONENTS[kind], ...path);
  const kilo = (wattHours: unknown): number | undefined => numberOf(wattHours, UNITS.Wh[1]);
  switch (kind) {
    case "plug":
      return { on: at("output"), power_w: at("apower"), energy_kwh: kilo(at("aenergy", "total")) };
    case "light":
      return { on: at("output"), brightness: at("brightness") };
    case "cover":
      return { position: at("current_pos") };
    case "thermostat": {
      const opening = numberOf(at("pos"));
      const heating = opening === undefined ? undefined : opening > 0;
      return {
        setpoint: at("target_C"),
        temperature: at("current_C"),
        battery_level: at("battery"),
        heating,
      };
    }
    case "sensor":
      return {
        power_w: at("total_act_power") ?? of("em1", "act_power") ?? of("pm1", "apower"),
        energy_kwh: kilo(
          of("emdata", "total_act") ?? of("em1data", "total_act_energy") ?? of("pm1", "aenergy", "total"),
        ),
        returned_kwh: kilo(of("emdata", "total_act_ret") ?? of("em1data", "total_act_ret_energy")),
        temperature: of("temperature", "tC"),
        humidity: of("humidity", "rh"),
        input: of("input", "state"),
      };
  }
}

/** Reads a whole status, or a push, which holds only what changed. */
export function readGen2(status: unknown, kind: Kind, channel: number): Status {
  const output = dig(status, `${COMPONENTS[kind]}:${channel}`);
  return {
    report: { state: present(stateOf(status, kind, channel)), origin: originOf(dig(output, "source")) },
    timerS: numberOf(dig(output, "timer_duration")),
  };
}

/** One page of `Shelly.GetComponents`, in the shape of a status. */
export function statusOfComponents(page: unknown): Record<string, unknown> {
  const components = dig(page, "components");
  if (!Array.isArray(components)) return {};
  return Object.fromEntries(components.map((one) => [plainText(dig(one, "key")), dig(one, "status")]));
}

function orderFor(kind: Kind, id: number, params: State, flipAfterS: number | undefined): [string, object] {
  const { on, brightness, position, setpoint } = params;
  if (kind === "plug") return ["Switch.Set", { id, on, toggle_after: flipAfterS }];
  if (kind === "light") return ["Light.Set", { id, on, brightness }];
  if (kind === "cover") return ["Cover.GoToPosition", { id, pos: position }];
  return ["BluTRV.Call", { id, method: "Trv.SetTarget", params: { id: 0, target_C: setpoint } }];
}

export function gen2Api(device: ShellyDevice, rpc: Rpc): ShellyApi {
  const { kind } = device;
  const channel = channelOf(device);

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

  return {
    async status(signal) {
      try {
        await rpc.open(signal);
        const status = await (kind === "thermostat"
          ? findValve(signal)
          : ask("Shelly.GetStatus", {}, signal));
        return isRecord(status) ? readGen2(status, kind, channel) : undefined;
      } catch (error) {
        if (signal.reason !== TIMED_OUT) throw error;
        // A socket to a Shelly that lost power stays open for a long time.
        rpc.drop();
        throw TIMED_OUT;
      }
    },
    async set(params, flipAfterS, signal) {
      if (!rpc.isOpen) return { status: "not_sent", detail: "The Shelly is not connected." };
      try {
        // The result holds the earlier state at most, so only a status can confirm.
        const reply = await rpc.call(...orderFor(kind, channel, params, flipAfterS), signal);
        if (!("errorCode" in reply)) return SENT;
        const detail = `The command was not taken: ${explainCode(reply.errorCode)}.`;
        return { status: reply.errorCode === DEADLINE_EXCEEDED ? "unknown" : "refused", detail };
      } catch (error) {
        return { status: "unknown", detail: `The command left, but ${messageOf(error)}.` };
      }
    },
  };
}
