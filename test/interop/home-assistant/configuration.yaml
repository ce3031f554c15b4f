homeassistant:
  time_zone: Europe/Berlin
  unit_system: UNIT_SYSTEM
  country: DE
http: { server_host: 127.0.0.1, server_port: HTTP_PORT }
api:
websocket_api:
person:

input_boolean:
  boiler:
  compressor:
  window:
  by_event:
  by_time:
input_number:
  charge_power: { min: 0, max: 5, step: 0.1, initial: 0, unit_of_measurement: kW }
  reserve: { min: 0, max: 100, initial: 10 }
input_select:
  inverter_mode: { options: [Self Use, Force Charge, Back Up], initial: Self Use }

climate:
  - platform: generic_thermostat
    name: Living room
    heater: input_boolean.boiler
    target_sensor: sensor.room_temperature
    target_temp: TARGET_TEMPERATURE
    initial_hvac_mode: heat
  - platform: generic_thermostat
    name: Bedroom
    heater: input_boolean.compressor
    target_sensor: sensor.room_temperature
    ac_mode: true
    initial_hvac_mode: "off"

# A heat pump with every mode and a range. It has no state topics, so it shows what it is told.
mqtt:
  climate:
    - name: Heat pump
      modes: ["off", heat, cool, heat_cool, dry, fan_only]
      mode_command_topic: pump/mode
      temperature_command_topic: pump/target
      temperature_low_command_topic: pump/low
      temperature_high_command_topic: pump/high
  water_heater:
    - name: Tank
      modes: ["off", eco, performance]
      mode_command_topic: tank/mode
      temperature_command_topic: tank/target

input_button:
  stop_charging:
script:
  force_charge:
    sequence:
      - { action: input_number.set_value, data: { entity_id: input_number.charge_power, value: "{{ watts / 1000 }}" } }
      - { action: input_select.select_option, data: { entity_id: input_select.inverter_mode, option: Force Charge } }
  warm:
    sequence:
      - { action: climate.set_temperature, data: { entity_id: climate.living_room, temperature: "{{ degrees }}" } }
automation:
  - alias: Stop charging
    triggers: [{ trigger: state, entity_id: input_button.stop_charging }]
    actions: [{ action: input_select.select_option, data: { entity_id: input_select.inverter_mode, option: Self Use } }]
  - alias: By event
    triggers: [{ trigger: state, entity_id: input_boolean.by_event, to: "on" }]
    actions: [{ action: climate.set_temperature, data: { entity_id: climate.living_room, temperature: 17 } }]
  - alias: By time
    triggers: [{ trigger: time_pattern, seconds: "*" }]
    conditions: [{ condition: state, entity_id: input_boolean.by_time, state: "on" }]
    actions:
      - { action: input_boolean.turn_off, data: { entity_id: input_boolean.by_time } }
      - { action: script.warm, data: { degrees: 18 } }

template:
  - sensor:
      - { name: Room temperature, state: 19.5, unit_of_measurement: °C, device_class: temperature }
      - { name: Battery level, state: 64, unit_of_measurement: "%", device_class: battery }
      - { name: Battery power, state: 1.2, unit_of_measurement: kW, device_class: power }
    binary_sensor:
      - { name: Window, state: "{{ is_state('input_boolean.window', 'on') }}", device_class: window }
    switch:
      - { name: Kettle, turn_on: [], turn_off: [] }
    light:
      - { name: Lamp, turn_on: [], turn_off: [], set_level: [] }
    weather:
      - name: Garden
        condition: rainy
        temperature: 5
        temperature_unit: °C
        humidity: 80
        wind_speed: 10
        wind_speed_unit: m/s
        precipitation_unit: mm
        forecast_hourly: >
          [{% for hours in range(1, 7) %}
          {"datetime": "{{ (now() + timedelta(hours=hours)).isoformat() }}", "condition": "snowy", "temperature": -5, "precipitation": 12.7, "wind_speed": 20},
          {% endfor %}]
    cover:
      - { name: Blinds, set_cover_position: [] }
