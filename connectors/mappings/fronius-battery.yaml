description: The battery on a Fronius inverter, read-only, by its Solar API
connector: http
with: { inverter: 1 }
state_url: http://{host}/solar_api/v1/GetPowerFlowRealtimeData.fcgi
properties:
  soc: { path: "Body.Data.Inverters.{inverter}.SOC" }
  flow_w: { path: Body.Data.Site.P_Akku, invert: true, null_means: 0 }
