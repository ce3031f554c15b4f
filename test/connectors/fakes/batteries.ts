import { SECRET } from "../conformance.js";
import { conduct, fakeBroker, fakeServer } from "./network.js";

export async function fakeSonnen({ device = {}, status = {} } = {}) {
  const peer = {
    ...conduct(),
    status: { OperatingMode: "2", BackupBuffer: "10", USOC: 50, RSOC: 55, Pac_total_W: 400, ...status },
    /** As under its maker's virtual power plant: manual mode is taken, and setpoints are not. */
    refusesSetpoints: false,
    maxW: 3300,
  };
  const { host, drop, restore } = await fakeServer(({ method, url, headers, body }) => {
    if (headers["auth-token"] !== SECRET) return [401, ""];
    if (method === "GET") return [200, peer.rubbish ?? peer.status];
    const path = url.pathname.replace("/api/v2/", "");
    peer.commands.push(`${method} ${path} ${body}`.trim());
    if (peer.behaviour !== "obey")
      return peer.behaviour === "refuse" ? [403, { error: "write API is off" }] : undefined;
    if (path === "configurations") {
      const { EM_OperatingMode = peer.status.OperatingMode, EM_USOC = peer.status.BackupBuffer } =
        JSON.parse(body);
      Object.assign(peer.status, { OperatingMode: EM_OperatingMode, BackupBuffer: EM_USOC });
      return [200, body];
    }
    if (peer.refusesSetpoints || peer.status.OperatingMode !== "1")
      return [403, { error: "VPP has priority" }];
    const [, direction, watts] = path.split("/");
    const powerW =
      direction === "charge" && peer.status.USOC === 100 ? 0 : Math.min(peer.maxW, Number(watts));
    peer.status.Pac_total_W = direction === "charge" ? 8 - powerW : 8 + powerW;
    return [201, "true"];
  });
  const subject = {
    kind: "battery",
    connector: "sonnen",
    host,
    token: SECRET,
    poll: "2s",
    allow_no_watchdog: true,
    ...device,
  };
  return Object.assign(peer, { drop, restore, config: { devices: { subject } } });
}

export async function fakeEvcc({ old = false, device = {} } = {}) {
  const peer = {
    ...conduct(),
    site: { batteryMode: "unknown", batteryModeExternal: "unknown" },
    /** False stops its control loop, so that a mode is asked for and not applied. */
    cycles: true,
    /** Its own power is positive while it discharges. With no `soc`, evcc could not read it. */
    battery: { soc: 61 as number | undefined, controllable: true },
    /** A mode that the battery lacks, and that evcc calls applied all the same. */
    lacks: "",
  };
  const { site } = peer;
  const wrap = (result: unknown): [number, string] => [200, JSON.stringify(old ? { result } : result)];
  const { host, drop, restore } = await fakeServer(({ method, url }) => {
    if (method === "GET") {
      if (peer.rubbish) return [200, peer.rubbish];
      const forcedW =
        site.batteryMode === peer.lacks ? undefined : { hold: 0, charge: -3000 }[site.batteryMode];
      const power = peer.battery.soc === undefined ? 0 : (forcedW ?? 700);
      const devices = [{ ...peer.battery, power }];
      const total = old
        ? { batterySoc: 61, batteryPower: power, battery: devices }
        : { battery: { soc: 61, power, devices } };
      return wrap({ ...site, ...total });
    }
    peer.commands.push(`${method} ${url.pathname}`);
    if (peer.behaviour !== "obey") return peer.behaviour === "refuse" ? wrap("unknown") : undefined;
    site.batteryModeExternal = url.pathname.split("/")[3] ?? "unknown";
    if (peer.cycles) site.batteryMode = site.batteryModeExternal.replace("unknown", "normal");
    return wrap(site.batteryModeExternal);
  });
  const subject = {
    kind: "battery",
    connector: "evcc",
    url: `http://admin:${SECRET}@${host}/`,
    poll: "2s",
    ...device,
  };
  return Object.assign(peer, { drop, restore, config: { devices: { subject } } });
}

const PORTAL = "c0619ab12345";
const VE_BUS = {
  "hub4/0/Overrides/ForceCharge": 0,
  "hub4/0/Overrides/Setpoint": null,
  "hub4/0/Overrides/MaxDischargePower": null,
};
const MULTI_RS = {
  "acsystem/3/Settings/Ess/Mode": 1,
  "acsystem/3/Settings/Ess/MinimumSocLimit": 25,
  "acsystem/3/Ess/InverterPowerSetpoint": 0,
  "acsystem/3/Ess/UseInverterPowerSetpoint": 0,
};

/** Venus OS: nothing is retained but the serial, writes get no answer, and only changes are sent unasked. */
export async function fakeVictron(device: object = {}, { multiRs = false } = {}) {
  const broker = await fakeBroker();
  const values: Record<string, number | null> = {
    "system/0/Dc/Battery/Power": -320,
    "system/0/Dc/Pv/Power": 850.4,
    "settings/0/Settings/CGwacs/BatteryLife/MinimumSocLimit": 10,
    "settings/0/Settings/CGwacs/Hub4Mode": 1,
    "settings/0/Settings/DynamicEss/Mode": 0,
    "settings/0/Settings/CGwacs/BatteryLife/State": 10,
    "system/0/Control/ScheduledCharge": 0,
    ...(multiRs ? MULTI_RS : VE_BUS),
    // The level makes the battery available. It goes last, so that a test then finds the rest in place.
    "system/0/Dc/Battery/Soc": 64.5,
  };
  const notify = (path: string) => broker.publish(`N/${PORTAL}/${path}`, { value: values[path] });
  const pathOf = (topic: string) => topic.slice(`W/${PORTAL}/`.length);
  const subject = { kind: "battery", connector: "victron", broker: "venus", ...device };
  const peer = {
    ...conduct(),
    broker,
    values,
    drop: broker.drop,
    restore: broker.restore,
    config: { brokers: { venus: broker.config }, devices: { subject } },
    silent: false,
    /** A path whose writes go only to its log. */
    ignores: "",
    change(path: string, value: number | null) {
      if (values[path] === value) return;
      values[path] = value;
      notify(path);
    },
    send: (path: string, text: string) => broker.publish(`N/${PORTAL}/${path}`, text),
    babble: (text?: string) => text && peer.send("system/0/Dc/Battery/Soc", text),
  };
  broker.on(`W/${PORTAL}/#`, (text, topic) => {
    peer.commands.push(`${pathOf(topic)} ${text}`);
    if (peer.behaviour === "obey" && pathOf(topic) !== peer.ignores)
      peer.change(pathOf(topic), JSON.parse(text).value);
  });
  broker.on(`R/${PORTAL}/#`, (text, topic) => {
    if (peer.silent) return;
    if (pathOf(topic) !== "keepalive") return peer.behaviour !== "hang" && notify(pathOf(topic));
    if (!text.includes("suppress-republish")) Object.keys(values).forEach(notify);
    broker.publish(`N/${PORTAL}/heartbeat`, { value: 1 });
  });
  broker.publish(`N/${PORTAL}/system/0/Serial`, { value: PORTAL }, true);
  return peer;
}
