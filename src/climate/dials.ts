import type { Activity, Params } from "../model/action.js";
import { DIAL_REASON } from "../model/climate.js";
import type { DeviceChange } from "../model/device.js";
import { SECOND_MS } from "../model/duration.js";
import { setActionOf } from "../model/kinds.js";
import { settable } from "../model/settable.js";
import { DIAL, type Source } from "../model/source.js";
import { Timer } from "../model/timer.js";
import { type ClimateContext, momentOf } from "./context.js";
import type { House } from "./house.js";
import type { Valve } from "./valve.js";
import { within } from "./valve-values.js";
import type { Zone } from "./zone.js";

/** A dial reports each step as it turns, so the room follows once it has been still for this long. */
const STILL_MS = SECOND_MS;

interface Turn {
  room: Zone;
  valve: Valve;
  timer: Timer;
  by: Source;
  /** What has been changed since the room last followed. */
  properties: Set<string>;
}

/** Makes what a person does to one valve, at its dial or in the app, a request for its whole room. */
export class Dials {
  private readonly turns = new Map<string, Turn>();

  constructor(
    private readonly context: ClimateContext,
    private readonly house: House,
    private readonly onDone: () => void,
  ) {
    for (const room of house.rooms.values())
      for (const valve of room.valves) {
        const timer = new Timer(context.clock, () => void this.follow(turn));
        const turn: Turn = { room, valve, timer, by: DIAL, properties: new Set() };
        this.turns.set(valve.id, turn);
      }
  }

  deviceChanged({ device, outside }: DeviceChange): void {
    if (outside?.origin === "person" && !outside.sideEffect && !outside.correction)
      this.begin(
        device.id,
        outside.properties,
        outside.user ? { ...DIAL, name: `${outside.user} in Home Assistant` } : DIAL,
      );
  }

  actionConcluded({
    request: { device = "" },
    source,
    params,
    outcome,
    lease_until,
    purpose,
  }: Activity): void {
    const isPlain = outcome === "executed" && lease_until === undefined && (purpose ?? "undo") === "undo";
    if (!isPlain || source.kind === "controller") return;
    if (source.kind === "person") this.begin(device, Object.keys(params), source);
    else this.turns.get(device)?.valve.concede();
  }

  stop(): void {
    for (const { timer } of this.turns.values()) timer.clear();
  }

  private begin(device: string, properties: readonly string[], by: Source): void {
    const turn = this.turns.get(device);
    const turned = properties.filter((name) => name === "setpoint" || name === "mode");
    if (!turn || turned.length === 0) return;
    for (const name of turned) turn.properties.add(name);
    turn.by = by;
    turn.valve.dial();
    turn.timer.set(STILL_MS);
  }

  private async follow(turn: Turn): Promise<void> {
    const { bind, words, steady, log } = this.context;
    const { room, valve, by, properties } = turn;
    const params = this.paramsOf(turn);
    properties.clear();
    try {
      const request = {
        action: room.action,
        device: room.id,
        params: params ?? {},
        reason: DIAL_REASON + words.device(valve.id),
      };
      const asks = Object.keys(request.params).length > 0;
      const result = asks ? await bind(by).submit(request, { unattended: true }) : undefined;
      // The dial changed nothing or was overruled, so its hold must not keep the valve from the room's next target.
      if ((params && !asks) || result?.ground?.type === "outranked") room.notePerson(steady.now());
    } catch (error) {
      log.error({ err: error, device: valve.id }, "A room could not follow its dial.");
    }
    valve.isDialled = properties.size > 0;
    this.onDone();
  }

  /** Undefined for a mode that no room has. */
  private paramsOf({ room, valve, properties }: Turn): Params | undefined {
    const { home, view } = this.context;
    const now = momentOf(this.context);
    const target = room.target(this.house.plans(now), now);
    const { setpoint, mode: shown = "heat" } = home.device(valve.id)?.state ?? {};
    // A tank has no mode: that of its heater is left to its owner.
    const mode = shown === "auto" || room.settings.kind !== "room" ? "heat" : shown;
    if (mode !== "heat" && mode !== "cool" && mode !== "off") return undefined;
    // A valve can be off in a room that is on, as for a window. Turning it then does not ask for the room to go off.
    if (mode === "off" && !properties.has("mode")) return {};
    const ofMode = mode === target.mode ? {} : { mode };
    if (mode === "off" || !properties.has("setpoint") || typeof setpoint !== "number") return ofMode;
    // A dial turned to its end means "as warm as is allowed", and is not refused.
    const devices = [room.id, ...room.settings.thermostats].flatMap((id) => home.device(id) ?? []);
    const allowed = devices.reduceRight(
      (value, device) =>
        within(value, device, settable(device, view.policy(setActionOf(device.kind), "person", device.id))),
      setpoint - valve.shift,
    );
    return { ...ofMode, setpoint: allowed };
  }
}
