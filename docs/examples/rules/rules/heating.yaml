- id: living_room_week
  description: Warm by day, and later at weekends
  device: living_room
  if: "!home.away.value"
  timetable:
    mon-fri: { "06:30": { setpoint: 21 }, "22:00": { setpoint: 17 } }
    sat,sun: { "08:00": { setpoint: 21 }, "23:00": { setpoint: 17 } }

- id: airing
  description: Valve down while the window is open, unless the room is freezing
  while: home.window.open && home.living_room.temperature >= 9
  after: 2m
  protective: true
  then:
    - { action: thermostat.set, device: living_room, params: { setpoint: 10 } }

- id: frost
  description: Heat any room that is under 7 °C
  each: { group: valves }
  while: it.temperature < 7
  until: it.temperature >= 9
  protective: true
  then:
    - { action: thermostat.set, params: { setpoint: 18 } }

- id: bathroom_boost
  description: Half an hour of warmth from each press
  when: { device: bathroom_button, pressed: true }
  then:
    - { action: thermostat.set, device: bathroom, params: { setpoint: 23 }, for: 30m }

- id: boiler
  description: Run the boiler while any valve wants heat. The policy allows three starts an hour
  while: group.valves.exists(valve, valve.heating)
  then:
    - { action: plug.set, device: boiler, params: { on: true } }
