// The config and the policy that the owner of a simulated house would write, from what its first line says.

/** A thermostat's cycles reach past its setpoint, so the week keeps a degree inside the band, and the drift half of one. */
const [WEEK_MARGIN, DRIFT_MARGIN] = [1, 0.5];

function roomOf({ mode, home_hours, comfort_c }) {
  const setpointFor = ([low, high]) => (mode === "heat" ? low + WEEK_MARGIN : high - WEEK_MARGIN);
  const day = (stays) =>
    Object.fromEntries(
      stays.flatMap(([from, until]) => [
        [from, setpointFor(comfort_c.home)],
        [until, setpointFor(comfort_c.else)],
      ]),
    );
  const [low, high] = comfort_c.home;
  const ease = WEEK_MARGIN - DRIFT_MARGIN;
  return {
    thermostats: ["heat_pump"],
    first_week: Object.fromEntries(Object.entries(home_hours).map(([days, stays]) => [days, day(stays)])),
    drift:
      mode === "heat" ? { below: ease, max: high - DRIFT_MARGIN } : { above: ease, min: low + DRIFT_MARGIN },
  };
}

export function homeFiles(home, url) {
  const { timezone, location, battery, pv_kwp } = home;
  const device = (kind, id) => [
    id,
    { kind, connector: "mqtt", state_topic: id, ...(kind !== "sensor" && { command_topic: `${id}/set` }) },
  ];
  const meter = (property) => ({ device: "meter", property });
  const open = (params) => ({ tier: 1, undo: "restore", dry_run: false, hold: "0s", params });
  const climate = open({ setpoint: { min: 10, max: 32 }, mode: { enum: ["heat", "cool", "off"] } });
  return {
    "config/hearthgate.yaml": {
      ...{ timezone, location },
      // Never dialled: the benchmark stands in for the connectors.
      mqtt: { url: "mqtt://127.0.0.1:1" },
      devices: Object.fromEntries([
        device("thermostat", "heat_pump"),
        device("water_heater", "water_heater"),
        device("sensor", "outside"),
        device("sensor", "meter"),
        ...(battery ? [device("battery", "battery")] : []),
      ]),
      rooms: { house: roomOf(home) },
      hot_water: {
        tank: {
          water_heater: "water_heater",
          first_week: { daily: { "00:00": 49 } },
          drift: { max: 58 },
          // This heater stops at 59 °C.
          hygiene: { enabled: false },
        },
      },
      weather: { source: "open-meteo", url, outdoor: { device: "outside" } },
      energy: {
        import_price: { source: "http", url: `${url}/import`, poll: "1h" },
        export_price: { source: "http", url: `${url}/export`, poll: "1h" },
        load: meter("load_w"),
        meters: { house: meter("climate_w"), tank: meter("tank_w") },
        ...(pv_kwp && {
          pv: meter("pv_w"),
          solar: { source: "open-meteo", url, roofs: [{ kwp: pv_kwp, tilt: 0, facing: 180 }] },
        }),
        ...(battery && {
          battery: {
            device: "battery",
            capacity_kwh: battery.capacity_kwh,
            max_charge_w: 1000 * battery.power_kw,
            efficiency: battery.efficiency,
          },
        }),
      },
    },
    "policies/home.yaml": {
      actions: {
        "room.set": climate,
        "room.resume": open({}),
        "thermostat.set": climate,
        "water_heater.set": open({ setpoint: { min: 35, max: 59 } }),
        ...(battery && {
          "battery.set": open({
            mode: { type: "string" },
            power_w: { min: 0, max: 1000 * battery.power_kw },
          }),
        }),
      },
    },
  };
}
