- id: nobody_home
  description: Turn every room down until the first one is back
  each: { group: valves }
  while: group.phones.all(phone, !phone.present) && !it.cools
  after: 30m
  then:
    - { action: thermostat.set, params: { setpoint: 17 } }

- id: holiday
  description: 12 °C everywhere while "away" is set
  each: { group: valves }
  while: home.away.value && !it.cools
  priority: 1 # It wins over nobody_home.
  then:
    - { action: thermostat.set, params: { setpoint: 12 } }

- id: holiday_ends
  description: Start warming the house some hours before we are back
  when: { at: 2031-02-14 12:00 }
  catch_up: 7d
  then:
    - { action: variable.set, device: away, params: { value: false } }
