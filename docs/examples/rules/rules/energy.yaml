- id: surplus
  description: Heat water with what would be exported
  while: home.meter.power_w < -1500
  after: 5m
  until: home.meter.power_w > 0
  at_least: 15m
  then:
    - { action: plug.set, device: water_heater, params: { on: true } }

- id: car_charging
  description: The battery must not feed the car
  # A battery that the planner charges feeds nothing, and the car's cheap hours are its cheap hours too.
  while: home.wallbox.power_w > 1000 && !(has(energy.planned_mode) && energy.planned_mode == "charge")
  protective: true
  then:
    - { action: battery.set, device: battery, params: { mode: hold } }

- id: storm
  description: Keep 80 % in reserve while there is a storm warning
  while: home.weather.storm_warning
  protective: true
  then:
    - { action: battery.set, device: battery, params: { reserve: 80 } }
