- id: washing_done
  description: Washing machine
  # It must have drawn 100 W, so standby does not count as a run.
  when: { device: washing_machine, property: power_w, below: 5, hysteresis: 95, for: 3m }
  then:
    - notify: The washing is done.

- id: valve_care
  description: A valve needs a look
  each: { group: valves }
  when:
    - { property: stale, becomes: true } # After the valve's "stale_after".
    - { property: battery_low, becomes: true }
  then:
    - notify: '{{ it.name }} {{ it.stale ? "has fallen silent" : "needs new cells" }}.'

- id: blinds_down
  when: { sun: sunset, offset: 20m }
  then:
    - { action: cover.set, device: blinds, params: { position: 0 } }
