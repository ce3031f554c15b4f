- id: nobody_home
  description: Turn every room down until the first one is back
  while: group.phones.all(phone, !phone.present) && !home.away.value
  after: 30m
  then:
    - { action: thermostat.set, group: valves, params: { setpoint: 17 } }

- id: holiday
  description: 12 °C everywhere while "away" is set
  while: home.away.value
  then:
    - { action: thermostat.set, group: valves, params: { setpoint: 12 } }

- id: holiday_ends
  description: Start warming the house some hours before we are back
  when: { at: 2031-02-14 12:00 }
  catch_up: 7d
  then:
    - { action: variable.set, device: away, params: { value: false } }
