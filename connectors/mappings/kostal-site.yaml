# Source: openWB's Kostal Plenticore module.
description: The meter and the panels of a Kostal Plenticore, as a sensor. The meter must sit at the grid connection
connector: modbus
port: 1502
unit_id: 71
word_order: low_first
points:
  import: { address: 252, type: float32 }
  panels: { address: 1066, type: float32 }
properties:
  grid_w: import
  solar_w: panels
