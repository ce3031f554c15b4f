description: A HomeWizard P1 or kWh meter as a sensor, with its local API (v1) turned on. Import is positive
connector: http
state_url: http://{host}/api/v1/data
properties:
  power_w: { path: active_power_w, unit: W }
