description: A Fronius inverter's Solar API as a sensor. Import is positive
connector: http
state_url: http://{host}/solar_api/v1/GetPowerFlowRealtimeData.fcgi
properties:
  grid_w: { path: Body.Data.Site.P_Grid, unit: W }
  solar_w: { path: Body.Data.Site.P_PV, unit: W, null_means: 0 }
