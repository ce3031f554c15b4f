# What Zigbee2MQTT's `exposes` do not say of a model, or say wrongly. docs/devices.md explains the keys.
# The bridge lists a rebranded device under its own model name, so a row names those too.
# A source that is a path is a file of zigbee-herdsman-converters 26.139.0.

- models: any
  source: The words of every climate model in src/devices
  timetable:
    system_mode: [auto]
    preset: [auto, schedule, program, programming]
    mode: [auto, program, scheduled]
    work_mode: [program, schedule]
    zone_mode: [schedule]
    operating_mode: [schedule]
    thermostat_mode: [schedule]
    programming_operation_mode: [schedule, schedule_with_preheat, schedule_with_eco]
    schedule_mode: [true, "ON", auto]
    schedule: [true, "ON"]

# Modes whose names lie.

- models: [TS0601_thermostat, 07732L, P5630S, HY368]
  source: src/devices/tuya.ts warns that `heat` heats continuously, and that `auto` regulates
  modes:
    "off": { system_mode: "off" }
    heat: { system_mode: auto }
    auto: { system_mode: auto }
    forced_open: { system_mode: heat }
  timetable: { preset: [schedule, complex] }

- models: [SPZB0001, COZB0001, CoZB_dha]
  source: src/devices/eurotronic.ts sends `heat` as the valve's boost flag
  modes:
    "off": { system_mode: "off" }
    heat: { system_mode: auto }
    auto: { system_mode: auto }
    boost: { system_mode: heat }
  timetable: {}

- models: [TS0601_thermostat_thermosphere, TRV603-WZ, 158-01]
  source: In src/devices/tuya.ts and plugwise.ts, `auto` is their only mode that is not `off`
  modes:
    "off": { system_mode: "off" }
    heat: { system_mode: auto }
    auto: { system_mode: auto }
  timetable: { preset: [schedule] }

- models: [TS0601_thermostat_1, GTZ06, TRV07, TRV601, SBDV-00185, TRV801_1, TRV602, TRV801, ZTRV-S01]
  source: In src/devices/tuya.ts and moes.ts, the preset `on` keeps the valve open, and may read as `heat`
  modes:
    "off": { preset: "off" }
    heat: { preset: manual }
    auto: { preset: auto }
    forced_open: { preset: "on" }
  timetable: { preset: [auto] }

- models: [TRV602Z, TRV801Z]
  source: As above, but src/devices/tuya.ts gives it no manual preset
  modes:
    "off": { preset: "off" }
    auto: { preset: auto }
    forced_open: { preset: "on" }
  timetable: { preset: [auto] }

# Modes that other keys set.

- models: [SLR1, SLR1b, SLR1c, SLR1d, SLR2, SLR2b, SLR2c, SLR2d, OTR1]
  source: zigbee2mqtt.io/devices/SLR2.html. With no hold, `heat` is the receiver's own schedule
  modes:
    "off": { system_mode: "off", temperature_setpoint_hold: 0 }
    heat: { system_mode: heat, temperature_setpoint_hold: 1 }
    auto: { system_mode: heat, temperature_setpoint_hold: 0 }
  with_setpoint: { system_mode: heat, temperature_setpoint_hold: 1 }
  mode_first: true
  timetable: { temperature_setpoint_hold: [false] }

- models: [BTH-RA]
  source: In src/lib/bosch.ts its `system_mode` is always `heat`, even while it is paused
  modes:
    "off": { operating_mode: pause }
    heat: { operating_mode: manual }
    auto: { operating_mode: schedule }

- models: [1443ZK, TR-M3Z, TS0601_thermostat_6]
  source: In src/devices/tuya.ts and avatto.ts only the preset can be set
  modes:
    "off": { preset: "off" }
    heat: { preset: manual }
    auto: { preset: schedule }

- models: [ZHT-PT01-M-MS]
  source: src/devices/moes.ts pairs these presets with the modes
  modes:
    "off": { preset: "off" }
    heat: { preset: thermostat }
    auto: { preset: program }

- models: [ZHT-S03, ZHT-S01]
  source: src/devices/moes.ts can set their `system_mode`, but exposes it as read-only
  modes:
    "off": { system_mode: "off" }
    heat: { system_mode: heat }

- models: [VNTH-T2_v1]
  source: src/devices/tech.ts exposes an `auto` that it cannot send. The schedule is a preset
  modes:
    "off": { system_mode: "off" }
    heat: { system_mode: heat, preset: manual }
    auto: { system_mode: heat, preset: schedule }

- models: [D3-DPWK-TY]
  source: In src/lib/legacy.ts its `system_mode` has no `off`, and `state` is its power
  modes:
    "off": { state: "OFF" }
    heat: { system_mode: heat, state: "ON" }
    auto: { system_mode: auto, state: "ON" }

- models: [HY08WE]
  source: In src/lib/legacy.ts its modes are manual, auto and away, and `state` is its power
  modes:
    "off": { state: "OFF" }
    heat: { system_mode: manual, state: "ON" }
    auto: { system_mode: auto, state: "ON" }
  keys_apart: true

# Units that cool by a setpoint that is not exposed. They are offered no mode that cools.

- models: [H10]
  source: src/devices/ubisys.ts has a converter for its cooling setpoint, but exposes only the heating one
  modes:
    "off": { system_mode: "off" }
    heat: { system_mode: heat }

- models: [FC600, FC600NH]
  source: src/devices/salus_controls.ts sets only its heating setpoint. By pyit600, `cool` and `auto` follow a cooling one
  modes:
    "off": { system_mode: "off" }
    heat: { system_mode: heat }

# Commands that must be put in a certain way.

- models: [X5H-GB-B, TH-S04D]
  source: One converter takes both their mode and their setpoint, and the bridge calls it once for a message
  keys_apart: true

- models: [R7067, "368308_2010"]
  source: In src/lib/legacy.ts their `heat` also writes a setpoint, which would replace ours
  mode_first: true

# Timetables with other names.

- models: [SBTR-001AEU]
  source: src/devices/shelly.ts
  timetable: { manual_mode: [false] }

- models: [TYBAC-006, HHST001]
  source: src/devices/tuya.ts
  timetable: { manual_mode: ["OFF", Auto] }

# Inputs for a room's sensor. Each valve here goes back to its own sensor when the input is not sent again in time.
# Aqara's SRTS-A01 and WT-A03E have an input too. No source gives a time after which they give it up, so it is not used.

- models: [TRVZB]
  source: >-
    src/devices/sonoff.ts. The two hours were measured in Koenkk/zigbee2mqtt issue 27080. It then reads
    remote_source_offline, or external_2 in older bridges
  external_input:
    key: external_temperature_input
    select:
      key: temperature_sensor_select
      "on": [remote_temperature, external, external_3]
      "off": [local_temperature, internal]
    lapses_after: 2h

- models: ["014G2461", UK7004240, "701721"]
  source: src/devices/danfoss.ts. Unless the radiator is covered, it learns an offset from the input, which takes hours
  external_input:
    key: external_measured_room_sensor
    per_degree: 100
    none: -8000
    lapses_after: 3h
    sooner: { while: { radiator_covered: true }, lapses_after: 30m }

- models: [BTH-RA]
  source: src/lib/bosch.ts. It names no way to clear the input
  external_input: { key: remote_temperature, lapses_after: 30m }

- models: [BAB-1413_Pro]
  source: src/devices/tuya.ts exposes a calibration for which it has no datapoint
  calibration: false

- models: [BRT-100-TRV, Powerswitch-ZK(W)]
  source: By Koenkk/zigbee2mqtt issues 9486 and 14179 its reading may not show the calibration, so that cannot be checked
  calibration: false

# Covers that report only where they are, and never where they were sent.

- models: [ZC301, SY-6872860, TS0301_dual_rail, YKV24SAED, ZNJLBL01LM]
  source: Their converters in src/devices/moes.ts, sygonix.ts, tuya.ts and src/lib/lumi.ts give no state for a position
  echoes: false
