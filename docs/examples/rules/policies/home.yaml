# "dry_run: false" skips the 14-day rehearsal. Leave it out in a real home, and watch the rules first.
actions:
  thermostat.set:
    tier: 1
    undo: restore
    dry_run: false
    params:
      setpoint: { min: 10, max: 23 }
      mode: { enum: ["off", heat] }
  plug.set:
    tier: 1
    undo: restore
    dry_run: false
    params:
      on: { type: boolean }
    devices:
      # Off is the boiler's safe value and spends nothing, so this counts starts.
      boiler: { tier: 2, caps: [{ count: 3, per: hour }] }
  battery.set:
    tier: 1
    undo: restore
    dry_run: false
    params:
      mode: { enum: [auto, hold] }
      reserve: { min: 10, max: 100 }
  cover.set:
    tier: 1
    undo: restore
    dry_run: false
    params:
      position: { min: 0, max: 100 }
  variable.set:
    tier: 1
    undo: restore
    dry_run: false
    hold: 0s
    params:
      value: { type: boolean }
