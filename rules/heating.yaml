# Rules only ask. The door decides each request by the files in policies/.

- id: living_room_week
  description: Warm by day and cool by night, and later at weekends
  device: living_room
  if: "!home.away.value && !home.living_room.cools" # In cooling, 17 would be no setback.
  timetable:
    mon-fri: { "06:30": { setpoint: 21 }, "22:00": { setpoint: 17 } }
    sat,sun: { "08:00": { setpoint: 21 }, "23:00": { setpoint: 17 } }

# A `while` rule borrows a value. When its condition ends, the earlier one comes back.
- id: window_open
  description: Do not heat the street
  while: home.window.open && !home.bedroom.cools
  after: 2m
  protective: true # It passes a person's hold, and says so if anything stops it.
  then:
    - { action: thermostat.set, device: bedroom, params: { setpoint: 12 } }

- id: away
  description: Keep the living room cool while nobody is home
  while: home.away.value && !home.living_room.cools
  then:
    - { action: thermostat.set, device: living_room, params: { setpoint: 15 } }

- id: frost
  description: Heat any room that falls under 7 °C
  each: { group: valves }
  while: it.temperature < 7
  until: it.temperature > 10
  protective: true
  priority: 10 # It wins over an open window.
  then:
    - { action: thermostat.set, params: { mode: heat, setpoint: 19 } }
