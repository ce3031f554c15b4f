# Sources: evcc's template kostal-plenticore-gen2 and issues 10765 and 12165; openWB's Kostal Plenticore module;
# mbuhansen/kostal_plenticore_battery_control. For the level also SvenBunge/hs_kostalInverterModbusTCP.
description: The battery on a Kostal Plenticore, with external battery management by Modbus turned on
connector: modbus
port: 1502
unit_id: 71
word_order: low_first # The inverter's "little-endian", as it comes.
points:
  level: { address: 514 }
  supply: { address: 582, type: int16 } # Positive is discharging
  # It reads back what was written, whether or not the inverter follows it.
  setpoint: { address: 1034, type: float32, write_only: true }
properties:
  soc: level
  flow_w: -supply
# The inverter takes over again when writes stop for its own timeout, 30 to 60 s by default.
watchdog: { every: 10s }
modes:
  auto:
    write: [setpoint: 0] # It rests until that timeout.
  charge:
    write: [setpoint: -$power_w]
  discharge:
    write: [setpoint: $power_w]
  hold:
    write: [setpoint: 0]
