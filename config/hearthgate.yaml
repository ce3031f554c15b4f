# The demo home. `hearthgate demo` runs a copy of it against a simulated house, on ports that are free.
# For your own home, `hearthgate init` writes a smaller file, and this one shows what it can grow into.

timezone: Europe/Berlin # Schedules and daily caps follow it. The demo uses this machine's.
location: { latitude: 52.5, longitude: 13.4 } # For sunrise, sunset and the weather.

# The app and the API. 0.0.0.0 lets phones on the LAN in.
http: { host: 127.0.0.1, port: 8470 }

# A broker inside the daemon. For one that you already run: { url: "mqtt://broker.lan:1883" }
mqtt: { embedded: true }

# A room has one target, from its week or from whoever has set it. Its valves follow.
rooms:
  living_room:
    name: Living room
    thermostats: [sofa_valve, bay_valve]
    sensor: wall_sensor # It rules. The valve behind the sofa reads 3 °C too warm.
    first_week: # Until somebody edits it in the app.
      mon-fri: { "06:30": 21, "22:00": 17 }
      sat,sun: { "08:00": 21, "23:00": 17 }
  bedroom:
    name: Bedroom
    thermostats: [bedroom_valve]
    windows: [window]
    first_week:
      daily: { "06:30": 18, "22:00": 17 }
  nursery:
    name: Nursery
    thermostats: [nursery_valve]
    first_week:
      daily: { "06:30": 20, "19:00": 19 }
  bathroom:
    name: Bathroom
    thermostats: [bathroom_valve]
    first_week:
      daily: { "06:00": 22, "09:00": 19, "18:00": 22, "22:00": 17 }

hot_water:
  tank:
    plug: immersion
    sensor: tank_probe
    first_week:
      daily: { "04:00": 55, "06:00": 45 }
    drift: { max: 60 } # The planner may make it this hot with cheap power or spare sun.

climate:
  heat_source: { device: boiler } # It runs while a room wants heat.

devices:
  # With no mapping, a device speaks flat JSON, such as {"setpoint": 21}.
  sofa_valve:
    kind: thermostat
    name: Sofa radiator
    connector: mqtt
    state_topic: home/sofa_valve
    command_topic: home/sofa_valve/set
  bay_valve:
    kind: thermostat
    name: Bay window radiator
    connector: mqtt
    state_topic: home/bay_valve
    command_topic: home/bay_valve/set
  bedroom_valve:
    kind: thermostat
    name: Bedroom radiator
    connector: mqtt
    state_topic: home/bedroom_valve
    command_topic: home/bedroom_valve/set
  nursery_valve:
    kind: thermostat
    name: Nursery radiator
    connector: mqtt
    state_topic: home/nursery_valve
    command_topic: home/nursery_valve/set
    stale_after: 2h # Silent for this long, it is unavailable, and a person is told.
  bathroom_valve:
    kind: thermostat
    name: Towel rail
    connector: mqtt
    state_topic: home/bathroom_valve
    command_topic: home/bathroom_valve/set
  boiler:
    kind: plug
    name: Boiler
    room: Utility room
    connector: mqtt
    state_topic: home/boiler
    command_topic: home/boiler/set
    safe: { on: false } # Where it rests under the kill switch, and when Hearthgate stops.
  immersion:
    kind: plug
    name: Immersion heater
    connector: mqtt
    state_topic: home/immersion
    command_topic: home/immersion/set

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
  car:
    kind: plug
    name: Car charger
    room: Garage
    connector: http
    state_url: http://127.0.0.1:8471/car
    command_url: http://127.0.0.1:8471/car/set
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
  wall_sensor:
    kind: sensor
    name: Wall sensor
    connector: mqtt
    state_topic: home/wall_sensor
    readings: { temperature: number }
  tank_probe:
    kind: sensor
    name: Tank sensor
    connector: mqtt
    state_topic: home/tank_probe
    readings: { temperature: number }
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
  guests: { name: Guests, initial: false }

# The forecast, for the planner, rules and the agent.
weather:
  source: open-meteo
  url: http://127.0.0.1:8471 # The simulated house's own. A real home leaves this line out.
  outdoor: { device: outdoors }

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
  rated_w: { car: 2300 }

# To talk to the house, name a model. This one is served by Ollama on the same machine.
# agent:
#   model: { provider: openai-compatible, base_url: "http://127.0.0.1:11434/v1", name: qwen3 }
