# Sources: evcc's template sma-hybrid; for the meter also the register notes in Optic00/ha-modbus-akku-adapter.
description: The meter and the panels of an SMA Smart Energy inverter, as a sensor. Import is positive
connector: modbus
unit_id: 3
points:
  import: { address: 30865, type: int32, no_value: 0x80000000 }
  export: { address: 30867, type: int32, no_value: 0x80000000 }
  string_1: { address: 30773, type: int32, no_value: 0x80000000, null_means: 0 }
  string_2: { address: 30961, type: int32, no_value: 0x80000000, null_means: 0 }
  string_3: { address: 30967, type: int32, no_value: 0x80000000, null_means: 0 }
properties:
  grid_w: [import, -export]
  solar_w: [string_1, string_2, string_3]
