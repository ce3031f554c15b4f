description: A HomeWizard Energy Socket, with its local API (v1) turned on
connector: http
state_url: http://{host}/api/v1/data
method: PUT
properties:
  on:
    state_url: http://{host}/api/v1/state
    path: power_on
    command_url: http://{host}/api/v1/state
    command_path: power_on
  power_w: { path: active_power_w }
  energy_kwh: { path: total_power_import_t1_kwh }
