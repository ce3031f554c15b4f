# The demo home. `hearthgate demo` runs a copy of it against a simulated house, on ports that are free.
# For your own home, `hearthgate init` writes a smaller file, and this one shows what it can grow into.

timezone: Europe/Berlin # Schedules and daily caps follow it. The demo uses this machine's.
location: { latitude: 52.5, longitude: 13.4 } # For sunrise and sunset.

# The app and the API. 0.0.0.0 lets phones on the LAN in.
http: { host: 127.0.0.1, port: 8470 }

# A broker inside the daemon. For one that you already run: { url: "mqtt://broker.lan:1883" }
mqtt: { embedded: true }

devices:
  # With no mapping, a device speaks flat JSON, such as {"setpoint": 21}.
  living_room:
    kind: thermostat
    name: Living room
    room: Living room
    groups: [valves] # A rule can ask for a whole group, or a whole room.
    connector: mqtt
    state_topic: home/living_room
    command_topic: home/living_room/set
  bedroom:
    kind: thermostat
    name: Bedroom
    room: Bedroom
    groups: [valves]
    connector: mqtt
    state_topic: home/bedroom
    command_topic: home/bedroom/set
  nursery:
    kind: thermostat
    name: Nursery
    room: Nursery
    groups: [valves]
    connector: mqtt
    state_topic: home/nursery
    command_topic: home/nursery/set
    stale_after: 2h # Silent for this long, it is unavailable, and a person is told.
  bathroom:
    kind: thermostat
    name: Bathroom
    room: Bathroom
    groups: [valves]
    connector: mqtt
    state_topic: home/bathroom
    command_topic: home/bathroom/set

  lamp:
    kind: light
    name: Reading lamp
    room: Living room
    connector: mqtt
    state_topic: home/lamp
    command_topic: home/lamp/set
  blinds:
    kind: cover
    name: Blinds
    room: Living room
    connector: mqtt
    state_topic: home/blinds
    command_topic: home/blinds/set
    timeout: 30s # A command counts as executed only when they have arrived.
  fan:
    kind: plug
    name: Extractor fan
    room: Bathroom
    connector: mqtt
    state_topic: home/fan
    command_topic: home/fan/set
  freezer:
    kind: plug
    name: Freezer
    room: Utility room
    connector: mqtt
    state_topic: home/freezer
    command_topic: home/freezer/set
    safe: { on: true } # No cap ever stops a request for a device's safe values.

  # These two are polled over HTTP.
  water_heater:
    kind: plug
    name: Water heater
    room: Utility room
    connector: http
    state_url: http://127.0.0.1:8471/water_heater
    command_url: http://127.0.0.1:8471/water_heater/set
    poll: 5s
    safe: { on: false }
  battery:
    kind: battery
    name: Battery
    room: Utility room
    connector: http
    state_url: http://127.0.0.1:8471/battery
    command_url: http://127.0.0.1:8471/battery/set
    poll: 5s
    limits: { power_w: { max: 5000 } }

  # A sensor has no command topic. Declaring its readings lets `hearthgate check` find typos in rules.
  window:
    kind: sensor
    name: Bedroom window
    room: Bedroom
    connector: mqtt
    state_topic: home/window
    readings: { open: boolean }
  outdoors:
    kind: sensor
    name: Outdoors
    connector: mqtt
    state_topic: home/outdoors
    readings: { temperature: number }
  meter:
    kind: sensor
    name: Meter
    room: Utility room
    connector: mqtt
    state_topic: home/meter
    readings: { pv_w: number, load_w: number, grid_w: number }

# Values that live in Hearthgate. Setting one goes through the door, so it can be undone too.
variables:
  away: { name: Away, initial: false }

# With a tariff and a battery, the planner decides when to charge and when to hold.
energy:
  import_price:
    source: time-of-use
    price: 0.30
    periods:
      - { from: "00:00", to: "06:00", price: 0.16 }
      - { from: "17:00", to: "21:00", price: 0.42 }
  export_price: { source: fixed, price: 0.08 }
  battery: { device: battery, capacity_kwh: 10, max_charge_w: 5000 }
  load: { device: meter, property: load_w }
  pv: { device: meter, property: pv_w }
  rated_w: { water_heater: 2000 }

# To talk to the house, name a model. This one is served by Ollama on the same machine.
# agent:
#   model: { provider: openai-compatible, base_url: "http://127.0.0.1:11434/v1", name: qwen3 }
