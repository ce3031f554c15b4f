actions:
  battery.set:
    tier: 1
    undo: restore
    dry_run: false
    params:
      mode: { enum: [auto, charge, discharge, hold] }
      power_w: { min: 0, max: 5000 }
    sources:
      agent:
        tier: 2
        cost: grid_charge
        caps: [{ amount: 3, per: day }]

  plug.set:
    tier: 1
    undo: restore
    dry_run: false
    params:
      on: { type: boolean }

  thermostat.set:
    tier: 1
    undo: restore
    dry_run: false
    params:
      setpoint: { min: 16, max: 23 }

  goal.battery:
    tier: 1
    undo: restore
    dry_run: false
    params:
      soc: { min: 0, max: 100, required: true }
      by: { type: string, required: true }

  goal.plug:
    tier: 1
    undo: restore
    dry_run: false
    params:
      device: { enum: [heater], required: true }
      duration: { type: string, required: true }
      by: { type: string, required: true }

  goal.room:
    tier: 1
    undo: restore
    dry_run: false
    params:
      device: { enum: [office], required: true }
      temperature: { min: 16, max: 23, required: true }
      by: { type: string, required: true }

  goal.cancel:
    tier: 1
    undo: restore
    dry_run: false
    params:
      device: { type: string, required: true }
