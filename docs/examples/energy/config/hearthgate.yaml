timezone: Europe/Berlin
location: { latitude: 52.5, longitude: 13.4 }
mqtt: { url: "mqtt://127.0.0.1:1883" }

devices:
  battery: { kind: battery, connector: mqtt, state_topic: home/battery, command_topic: home/battery/set }
  heater: { kind: plug, connector: mqtt, state_topic: home/heater, command_topic: home/heater/set }
  office: { kind: thermostat, connector: mqtt, state_topic: home/office, command_topic: home/office/set }
  meter: { kind: sensor, connector: mqtt, state_topic: home/meter, stale_after: 10m }

energy:
  import_price: { source: awattar, fee: 0.16, tax_percent: 19 }
  export_price: { source: fixed, price: 0.08 }
  battery: { device: battery, capacity_kwh: 10, max_charge_w: 5000 }
  load: { device: meter, property: load_w }
  pv: { device: meter, property: pv_w }
  solar: { source: open-meteo, roofs: [{ kwp: 8, tilt: 30, facing: 180 }] }
  rated_w: { heater: 2000 }
