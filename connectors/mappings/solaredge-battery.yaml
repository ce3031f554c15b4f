# Sources: evcc's template solaredge-hybrid and pull request 11663; openWB's SolarEdge module;
# WillCodeForCats/solaredge-modbus-multi; binsentsu/home-assistant-solaredge-modbus.
description: The first battery on a SolarEdge hybrid inverter
connector: modbus
port: 1502
word_order: low_first
points:
  flow: { address: 0xE174, type: float32 }
  level: { address: 0xE184, type: float32 }
  control: { address: 0xE004 } # 1 self-consumption, 2 time of use, 3 backup only, 4 remote
  lowest_level: { address: 0xE008, type: float32 } # The backup reserve
  fallback: { address: 0xE00A } # The command that follows a timeout
  timeout_seconds: { address: 0xE00B, type: uint32 }
  command: { address: 0xE00D } # 3 charge from sun and grid, 4 discharge to the grid, 7 self-consumption
  charge_limit: { address: 0xE00E, type: float32 }
  discharge_limit: { address: 0xE010, type: float32 }
properties:
  soc: level
  reserve: lowest_level
  flow_w: flow
keep: [control, fallback, timeout_seconds, charge_limit, discharge_limit]
watchdog:
  # Remote control comes first, since the other registers count only under it.
  arm: [control: 4, fallback: 7, timeout_seconds: 300]
  every: 1m
  feed: [command]
modes:
  auto:
    write: [command: 7, control: 1]
  charge:
    write: [charge_limit: $power_w, command: 3]
    read: { control: 4, command: 3 }
  discharge:
    write: [discharge_limit: $power_w, command: 4]
    read: { control: 4, command: 4 }
  hold:
    write: [control: 4, fallback: 7, discharge_limit: 0, command: 7]
    read: { control: 4, command: 7, discharge_limit: 0 }
    charges: from_sun
    lapses: false # No source says that the timeout lifts the limit.
