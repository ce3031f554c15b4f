# Sources: evcc's template sungrow-hybrid; mkaiser/Sungrow-SHx-Inverter-Modbus-Home-Assistant; openWB's Sungrow SH module.
# Sungrow's own papers count from 1, so their addresses are one higher.
description: The battery on a Sungrow SH inverter
connector: modbus
word_order: low_first
points:
  supply: { address: 5213, type: int32, input: true, no_value: 0x7FFFFFFF } # Positive is discharging
  level: { address: 13022, input: true, scale: 0.1, no_value: 0xFFFF }
  management: { address: 13049 } # 0 self-consumption, 2 forced
  command: { address: 13050 } # 0xAA charge, 0xBB discharge, 0xCC stop
  power: { address: 13051 }
  lowest_level: { address: 13058, scale: 0.1, no_value: 0xFFFF } # Min SoC
properties:
  soc: level
  reserve: lowest_level
  flow_w: -supply
keep: [management, power]
modes:
  auto:
    write: [management: 0, command: 0xCC]
  charge:
    write: [power: $power_w, command: 0xAA, management: 2]
    read: { management: 2, command: 0xAA }
  discharge:
    write: [power: $power_w, command: 0xBB, management: 2]
    read: { management: 2, command: 0xBB }
  hold:
    write: [command: 0xCC, management: 2]
    read: { management: 2, command: 0xCC }
