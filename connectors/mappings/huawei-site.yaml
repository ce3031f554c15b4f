# Sources: evcc's template huawei-sun2000-hybrid; wlcrs/huawei-solar-lib.
description: The meter and the panels of a Huawei SUN2000 inverter, as a sensor. Import is positive
connector: modbus
warm_up: 1s
pause: 200ms
points:
  panels: { address: 32064, type: int32, no_value: 0x7FFFFFFF }
  export: { address: 37113, type: int32, no_value: 0x7FFFFFFF }
properties:
  grid_w: -export
  solar_w: panels
