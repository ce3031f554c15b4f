# Sources: evcc's template sungrow-hybrid; mkaiser/Sungrow-SHx-Inverter-Modbus-Home-Assistant; openWB's Sungrow SH module.
description: The meter and the panels of a Sungrow SH inverter, as a sensor. Import is positive
connector: modbus
word_order: low_first
points:
  panels: { address: 5016, type: uint32, input: true, no_value: 0xFFFFFFFF }
  export: { address: 13009, type: int32, input: true, no_value: 0x7FFFFFFF }
properties:
  grid_w: -export
  solar_w: panels
