# Sources: openWB's SMA Sunny Boy module; the register notes in Optic00/ha-modbus-akku-adapter;
# evcc's templates sma-hybrid, for the readings, and sma-si-modbus, for the writes.
# This inverter has no panels, so the setpoint of its output is that of its battery. For a hybrid, see sma-battery.
description: The battery on an SMA Sunny Boy Storage
connector: modbus
unit_id: 3
points:
  level: { address: 30845, type: uint32, no_value: 0xFFFFFFFF }
  charging: { address: 31393, type: uint32, no_value: 0xFFFFFFFF, null_means: 0 }
  discharging: { address: 31395, type: uint32, no_value: 0xFFFFFFFF, null_means: 0 }
  setpoint: { address: 40149, type: int32, write_only: true } # Positive is discharging
  external: { address: 40151, type: uint32, write_only: true, settle: 1s } # 802 on, 803 off
properties:
  soc: level
  flow_w: [charging, -discharging]
# The inverter has a timeout, but the installer sets its length, up to hours. So no mode counts as lapsing.
watchdog: { every: 30s }
modes:
  auto:
    write: [external: 803, setpoint: 0]
  charge:
    write: [external: 802, setpoint: -$power_w]
    lapses: false
  discharge:
    write: [external: 802, setpoint: $power_w]
    lapses: false
  hold:
    write: [external: 802, setpoint: 0]
    lapses: false
