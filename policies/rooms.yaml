# Rooms, weeks, holidays and who is home.
#
# Each of these also answers to the asker's bounds, tier, caps and rehearsal on every valve and heater that it
# moves, in devices.yaml. So they need no rehearsal of their own, and a limit on one valve holds for its room.

actions:
  room.set:
    tier: 1
    undo: restore
    dry_run: false
    params:
      setpoint: { min: 5, max: 28 }
      mode: { enum: [heat, cool, "off"] }
    sources:
      home_assistant:
        # Its dashboards and automations, and whoever else can publish on the broker.
        tier: 2
        hold: 1h # It cannot replace what a person set in the app or at a dial for this long.
        params:
          setpoint: { min: 10, max: 26 }
        caps:
          - { count: 30, per: hour, each: device }
          - { count: 100, per: day, each: device }
      agent:
        tier: 2
        params:
          setpoint: { min: 16, max: 23 }
          mode: { enum: [heat] } # So an agent cannot turn the heating off.
        caps:
          - { count: 24, per: day, each: device }

  # Back to the week, before an override's time is up.
  room.resume:
    tier: 1
    undo: restore
    dry_run: false

  week.set:
    tier: 1
    undo: restore
    dry_run: false
    params:
      week: { required: true }
    sources:
      agent: { tier: 3 }

  holiday.set:
    tier: 1
    undo: restore
    dry_run: false
    params:
      from: { type: string }
      until: { type: string, required: true }
      setpoint: { min: 7, max: 28 }
    sources:
      home_assistant: { tier: 2, caps: [{ count: 20, per: day }] }
      agent: { tier: 3 }

  holiday.cancel:
    tier: 1
    undo: restore
    dry_run: false
    sources:
      agent: { tier: 3 }

  presence.set:
    tier: 1
    undo: restore
    dry_run: false
    params:
      home: { type: boolean, required: true }
    sources:
      agent: { tier: 3 }
