- id: hot_water
  description: Heat water in the cheapest 3 hours, done by 06:00
  when: { cron: "0 20 * * *" }
  catch_up: 6h
  then:
    - { action: goal.plug, params: { device: heater, duration: 3h, by: "06:00" } }

- id: paid_to_use
  description: While the price is below zero, charge the battery and heat water
  while: energy.price < 0
  then:
    - { action: battery.set, device: battery, params: { mode: charge, power_w: 5000 } }
    - { action: plug.set, device: heater, params: { on: true } }
