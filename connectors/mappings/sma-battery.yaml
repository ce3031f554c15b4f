# Sources: evcc's template sma-hybrid; openWB's SMA Sunny Boy module.
# It has no modes, since the sources differ on register 40149 of a hybrid. The notes in Optic00/ha-modbus-akku-adapter take it
# for the battery's power, and evcc's pull request 11580 for the whole inverter's, so that a hold would stop the panels too.
description: The battery on an SMA Smart Energy hybrid inverter, read-only
connector: modbus
unit_id: 3
points:
  level: { address: 30845, type: uint32, no_value: 0xFFFFFFFF }
  charging: { address: 31393, type: uint32, no_value: 0xFFFFFFFF, null_means: 0 }
  discharging: { address: 31395, type: uint32, no_value: 0xFFFFFFFF, null_means: 0 }
properties:
  soc: level
  flow_w: [charging, -discharging]
