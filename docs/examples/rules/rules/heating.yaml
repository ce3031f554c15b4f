- id: living_room_week
  description: Warm by day, and later at weekends
  device: living_room
  if: "!home.away.value && !home.living_room.cools"
  timetable:
    mon-fri: { "06:30": { setpoint: 21 }, "22:00": { setpoint: 17 } }
    sat,sun: { "08:00": { setpoint: 21 }, "23:00": { setpoint: 17 } }

- id: airing
  description: Valve down while the window is open, unless the room is freezing
  while: home.window.open && home.living_room.temperature >= 9 && !home.living_room.cools
  after: 2m
  protective: true
  then:
    - { action: thermostat.set, device: living_room, params: { setpoint: 10 } }

- id: airing_while_cooling
  description: A unit that cools goes off while the window is open
  while: home.window.open && home.living_room.cools
  until: "!home.window.open"
  after: 2m
  protective: true
  then:
    - { action: thermostat.set, device: living_room, params: { mode: "off" } }

- id: frost
  description: Heat any room that is under 7 °C
  each: { group: valves }
  while: it.temperature < 7
  until: it.temperature >= 9
  protective: true
  priority: 10
  then:
    - { action: thermostat.set, params: { mode: heat, setpoint: 18 } }

- id: bathroom_boost
  description: Half an hour of warmth from each press
  when: { device: bathroom_button, pressed: true }
  if: "!home.bathroom.cools"
  then:
    - { action: thermostat.set, device: bathroom, params: { mode: heat, setpoint: 23 }, for: 30m }

- id: boiler
  description: Run the boiler while any valve wants heat. The policy allows three starts an hour
  # A valve that does not say whether it heats wants heat while it is under its setpoint.
  while: >-
    group.valves.exists(valve, has(valve.heating) || !valve.available ? valve.heating :
      has(valve.temperature) && has(valve.setpoint) && valve.temperature < valve.setpoint &&
      !valve.cools && !(has(valve.mode) && valve.mode == "off"))
  then:
    - { action: plug.set, device: boiler, params: { on: true }, otherwise: { on: false } }

- id: boiler_for_frost
  description: An open valve is no use in a frost unless the boiler runs, whatever its cap
  while: group.valves.exists(valve, valve.temperature < 7)
  until: group.valves.all(valve, valve.available && (!has(valve.temperature) || valve.temperature >= 9))
  protective: true
  then:
    - { action: plug.set, device: boiler, params: { on: true } }
