description: A Gen1 Shelly plug or relay that is set to speak MQTT. "id" is like shellyplug-s-AABBCC
connector: mqtt
with: { channel: 0 }
availability: { topic: "shellies/{id}/online", online: true, offline: false }
properties:
  on:
    state_topic: shellies/{id}/relay/{channel}
    command_topic: shellies/{id}/relay/{channel}/command
    values: { true: "on", false: ["off", overpower] }
  power_w: { state_topic: "shellies/{id}/relay/{channel}/power" }
  energy_kwh: { state_topic: "shellies/{id}/relay/{channel}/energy", unit: Wmin }
