# A home for the example rules. Try: hearthgate check --home docs/examples/rules
timezone: Europe/Berlin
location: { latitude: 52.52, longitude: 13.4 }
mqtt: { url: "mqtt://127.0.0.1:1883" }

variables:
  away: { name: Away, initial: false }

devices:
  living_room:
    kind: thermostat
    name: Living room valve
    room: Living room
    groups: [valves]
    stale_after: 2h
    connector: mqtt
    state_topic: home/living_room
    command_topic: home/living_room/set
  bathroom:
    kind: thermostat
    name: Bathroom valve
    room: Bathroom
    groups: [valves]
    stale_after: 2h
    connector: mqtt
    state_topic: home/bathroom
    command_topic: home/bathroom/set
  boiler:
    kind: plug
    safe: { on: false }
    connector: mqtt
    state_topic: home/boiler
    command_topic: home/boiler/set
  water_heater:
    kind: plug
    safe: { on: false }
    connector: mqtt
    state_topic: home/water_heater
    command_topic: home/water_heater/set
  washing_machine:
    kind: plug
    connector: mqtt
    state_topic: home/washing_machine
    command_topic: home/washing_machine/set
  battery:
    kind: battery
    connector: mqtt
    state_topic: home/battery
    command_topic: home/battery/set
  blinds:
    kind: cover
    room: Living room
    timeout: 60s
    connector: mqtt
    state_topic: home/blinds
    command_topic: home/blinds/set

  # With "readings", a typo in a rule is found when it is loaded.
  window:
    kind: sensor
    room: Living room
    readings: { open: boolean }
    connector: mqtt
    state_topic: home/window
  bathroom_button:
    kind: sensor
    room: Bathroom
    events: [action]
    connector: mqtt
    state_topic: home/bathroom_button
  first_phone:
    kind: sensor
    groups: [phones]
    readings: { present: boolean }
    connector: mqtt
    state_topic: home/first_phone
  second_phone:
    kind: sensor
    groups: [phones]
    readings: { present: boolean }
    connector: mqtt
    state_topic: home/second_phone
  meter:
    kind: sensor
    readings: { power_w: number } # Positive is import.
    connector: mqtt
    state_topic: home/meter
  wallbox:
    kind: sensor
    readings: { power_w: number }
    connector: mqtt
    state_topic: home/wallbox
  weather:
    kind: sensor
    readings: { storm_warning: boolean }
    connector: mqtt
    state_topic: home/weather
