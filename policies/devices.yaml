# What may be done to each kind of device, and by whom. An action that is not listed waits for a person.
#
#   tier 1  runs by itself, within its bounds
#   tier 2  runs by itself while under its caps
#   tier 3  waits for a person
#
# Under `sources`, any key can differ for a person, rule, planner, agent, gateway, the rooms' controller
# or home_assistant.
# Under `devices`, any key can differ for one device:
#
#   devices:
#     nursery: { params: { setpoint: { min: 19, max: 22 } }, sources: { agent: { tier: 3 } } }
#
# Without `dry_run: false`, an action rehearses for its first 14 days: what rules and agents ask for is
# logged and not sent. What a person or a protective rule asks for is always sent. An owner can end a
# rehearsal in the app. No count cap stops a protective rule either.

actions:
  thermostat.set:
    tier: 1
    undo: restore # For 15 minutes, one tap puts the earlier values back.
    hold: 1h # A person's change wins for this long, also one made on the wall.
    dry_run: false
    params:
      setpoint: { min: 16, max: 23 } # °C. Anything else is denied, never clamped.
      setpoint_low: { min: 16, max: 23 } # For a unit that keeps a range.
      setpoint_high: { min: 22, max: 28 }
      mode: { enum: [heat, auto] } # So an agent cannot turn the heating off.
    sources:
      person:
        params:
          setpoint: { min: 5, max: 28 }
          setpoint_low: { min: 5, max: 28 }
          setpoint_high: { min: 16, max: 32 }
          mode: { enum: ["off", heat, cool, auto, dry, fan_only] }
      rule:
        params:
          setpoint: { min: 10, max: 28 } # Wide enough for an open window or a holiday, also in cooling.
          mode: { enum: ["off", heat, cool, auto] }
      home_assistant:
        # It reaches a valve only through its room, whose bounds are in rooms.yaml.
        params:
          setpoint: { min: 5, max: 28 }
          mode: { enum: ["off", heat, cool, auto] }
      planner:
        params:
          setpoint: { min: 7, max: 28 } # It warms a room step by step, also from a holiday's setback.
      controller:
        # It carries out the rooms' targets, which have met their askers' bounds already.
        tier: 1
        undo: restore
        caps: []
        params:
          setpoint: { min: 5, max: 33 } # 10 for a window or frost, and 5 above a target for a valve that reads warm.
          mode: { enum: ["off", heat, cool, auto] }
          calibration: { type: number } # These three tell a valve what the room's sensor reads.
          external_temperature: { type: number }
          external_sensor: { type: boolean }
      agent:
        tier: 2
        caps:
          - { count: 6, per: hour, each: device }
          - { count: 24, per: day, each: device }
        max_move: # Beyond this, it asks.
          setpoint: { by: 5, within: 1h }
          setpoint_low: { by: 5, within: 1h }
          setpoint_high: { by: 5, within: 1h }
    devices:
      nursery_valve:
        params:
          setpoint: { min: 19, max: 22 }
        sources:
          agent: { tier: 3 }

  water_heater.set:
    tier: 1
    undo: restore
    max_for: 12h
    hold: 1h
    dry_run: false
    params:
      setpoint: { min: 10, max: 65 } # °C. Water above 50 °C can scald, where no mixing valve cools it.
    sources:
      person:
        params:
          setpoint: { min: 10, max: 75 }
          mode: { enum: ["off", "on", auto, eco, electric, gas, heat_pump, high_demand, performance] }
      controller:
        # It carries out the tanks' weeks and hygiene runs.
        tier: 1
        undo: restore
        params:
          setpoint: { min: 10, max: 75 }
      home_assistant:
        tier: 2
        params:
          setpoint: { min: 45, max: 60 }
        caps:
          - { count: 48, per: day, each: device }
      agent:
        tier: 2
        params:
          setpoint: { min: 45, max: 60 } # Legionella grows in lukewarm water.
        caps:
          - { count: 6, per: day, each: device }

  plug.set:
    tier: 2
    undo: restore
    max_for: 12h # The longest lease, as in "on for two hours".
    dry_run: false
    params:
      on: { type: boolean }
    caps:
      - { count: 100, per: day, each: device }
    sources:
      person: { tier: 1, caps: [] } # Caps are for what acts by itself.
      controller:
        # It switches only the rooms' heaters and the heat source.
        tier: 2
        undo: restore
        params:
          on: { type: boolean }
        caps:
          - { count: 300, per: day, each: device }
      agent: { tier: 3 } # A plug may feed a freezer. Give an agent the harmless ones by name.
    devices:
      # The freezer is not here, so an agent can only propose to switch it.
      car:
        sources:
          agent: { tier: 2 }
      fan:
        sources:
          agent: { tier: 2, caps: [{ count: 2, per: hour }] }

  battery.set:
    tier: 2
    undo: restore
    max_for: 4h # A forced mode always ends, and then the battery is back in auto.
    dry_run: false
    params:
      mode: { enum: [auto, charge, discharge, hold] }
      power_w: { min: 0, max: 5000 }
      reserve: { min: 10, max: 100 }
    caps:
      - { count: 100, per: day, each: device }
    sources:
      person: { tier: 1, caps: [] } # Caps are for what acts by itself.
      agent:
        # "Battery full by 5", and "keep it full until the storm is over".
        tier: 2
        max_for: 48h
        params:
          mode: { enum: [auto, charge, hold] } # So an agent cannot empty it into the grid.
        cost: grid_charge
        caps:
          - { amount: 5, per: day } # In your currency. Raise it if filling the battery costs more.
          - { count: 40, per: day, each: device }

  light.set:
    tier: 1
    undo: restore
    hold: 1m
    dry_run: false
    params:
      on: { type: boolean }
      brightness: { min: 0, max: 100 }

  cover.set:
    tier: 1
    undo: restore
    params:
      position: { min: 0, max: 100 } # Percent open.
