# Sources: the SunSpec Alliance's models 124 and 160, as in pysunspec2; evcc's templates fronius-gen24 and
# sunspec-inverter-control; callifo/fronius_modbus. For the revert timer on a GEN24: evcc's issue 33037.
description: A battery with SunSpec model 124, such as on a Fronius GEN24 or Verto
connector: modbus
points:
  level: { model: 124, address: 8, scale_factor: 22 } # ChaState
  lowest_level: { model: 124, address: 7, scale_factor: 21 } # MinRsvPct
  # Fronius lists the battery as the last two inputs of model 160, each 20 registers long.
  charging: { model: 160, address: -29, scale_factor: 4, null_means: 0 } # DCW
  discharging: { model: 160, address: -9, scale_factor: 4, null_means: 0 }
  rated_power: { model: 124, address: 2, scale_factor: 18 } # WChaMax
  limits_on: { model: 124, address: 5 } # StorCtl_Mod: 1 for charge, 2 for discharge, 3 for both
  # In % of the rated power. A limit below zero forces the other direction.
  discharge_limit: { model: 124, address: 12, type: int16, scale_factor: 25 } # OutWRte
  charge_limit: { model: 124, address: 13, type: int16, scale_factor: 25 } # InWRte
  revert_seconds: { model: 124, address: 15 } # InOutWRte_RvrtTms
  grid_charging: { model: 124, address: 17 } # ChaGriSet
properties:
  soc: level
  reserve: lowest_level
  flow_w: [charging, -discharging]
full_power: rated_power
keep: [limits_on, discharge_limit, charge_limit, revert_seconds, grid_charging]
watchdog:
  arm: [revert_seconds: 120]
  every: 30s
  feed: [discharge_limit, charge_limit, limits_on]
modes:
  auto:
    write: [limits_on: 0]
  charge:
    write: [grid_charging: 1, discharge_limit: -$power_percent, limits_on: 2]
    read: { limits_on: [2, 3], discharge_limit: { below: 0 } }
  discharge:
    write: [charge_limit: -$power_percent, limits_on: 1]
    read: { limits_on: [1, 3], charge_limit: { below: 0 } }
  hold:
    write: [discharge_limit: 0, limits_on: 2]
    read: { limits_on: [2, 3], discharge_limit: 0 }
    charges: from_sun
