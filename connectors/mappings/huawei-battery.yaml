# Sources: evcc's template huawei-sun2000-hybrid; wlcrs/huawei-solar-lib and wlcrs/huawei_solar.
# For the discharge power and the lowest level also bolliy/ioBroker.sun2000.
description: The LUNA2000 batteries on a Huawei SUN2000 inverter
connector: modbus
warm_up: 1s
pause: 200ms
points:
  rated_charge: { address: 37046, type: uint32, no_value: 0xFFFFFFFF }
  rated_discharge: { address: 37048, type: uint32, no_value: 0xFFFFFFFF }
  level: { address: 37760, scale: 0.1, no_value: 0xFFFF }
  flow: { address: 37765, type: int32, no_value: 0x7FFFFFFF }
  discharge_limit: { address: 47077, type: uint32 }
  lowest_level: { address: 47082, scale: 0.1, no_value: 0xFFFF } # The end-of-discharge level
  minutes: { address: 47083, write_only: true }
  command: { address: 47100 } # 0 stop, 1 charge, 2 discharge
  ends_by: { address: 47246, write_only: true } # 0 time, 1 level
  charge_power: { address: 47247, type: uint32 }
  discharge_power: { address: 47249, type: uint32 }
properties:
  soc: level
  reserve: lowest_level
  flow_w: flow
full_power: rated_charge
keep: [discharge_limit]
watchdog:
  arm: [ends_by: 0, minutes: 3]
  every: 45s
  feed: [command]
modes:
  auto:
    write: [command: 0, discharge_limit: $rated_discharge]
  charge:
    write: [charge_power: $power_w, command: 1]
    read: { command: 1 }
  discharge:
    write: [discharge_power: $power_w, command: 2]
    read: { command: 2 }
  hold:
    write: [command: 0, discharge_limit: 0]
    read: { command: 0, discharge_limit: 0 }
    charges: from_sun
    lapses: false # The limit is a stored setting.
