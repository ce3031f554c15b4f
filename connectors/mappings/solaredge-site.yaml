# Sources: evcc's template solaredge-hybrid; the SunSpec Alliance's models 101 to 103 and 201 to 204.
description: The first meter and the panels of a SolarEdge hybrid inverter, as a sensor. Import is positive
connector: modbus
port: 1502
word_order: low_first
points:
  export: { model: [201, 202, 203, 204], address: 18, type: int16, scale_factor: 22 } # W
  dc_power: { model: [101, 102, 103], address: 31, type: int16, scale_factor: 32, null_means: 0 } # DCW
  battery_flow: { address: 0xE174, type: float32, null_means: 0 }
properties:
  grid_w: -export
  solar_w: [dc_power, battery_flow]
