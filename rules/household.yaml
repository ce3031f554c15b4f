- id: steamy_bathroom
  description: Air the bathroom after a shower
  when: { device: bathroom_valve, property: humidity, above: 70 }
  then:
    - { action: plug.set, device: fan, params: { on: true }, for: 20m }

- id: night_charge
  description: Charge the car on the night tariff
  when: { at: "04:00" }
  then:
    - { action: plug.set, device: car, params: { on: true }, for: 2h }

# cover.set is still rehearsing in policies/devices.yaml, so these two only log what they would do.
- id: blinds_down
  when: { sun: sunset, offset: 20m }
  then:
    - { action: cover.set, device: blinds, params: { position: 0 } }
- id: blinds_up
  when: { sun: sunrise }
  then:
    - { action: cover.set, device: blinds, params: { position: 100 } }

# It needs a model in config/hearthgate.yaml. What the agent then asks for meets the agent's bounds.
- id: morning_review
  description: The agent looks over the night and reports
  when: { cron: "0 7 * * *" }
  then:
    - agent: >-
        Review last night's room temperatures and the battery. Put right any setpoint that is
        clearly wrong for the day, and tell us in three sentences what you found.
