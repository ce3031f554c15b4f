// Every connector, a line each. docs/architecture.md says how to add one.
export { evcc } from "./evcc/definition.js";
export { homeAssistant } from "./home-assistant/definition.js";
export { http } from "./http/definition.js";
export { modbus } from "./modbus/definition.js";
export { mqtt } from "./mqtt/definition.js";
export { shelly } from "./shelly/definition.js";
export { sonnen } from "./sonnen/definition.js";
export { tasmota } from "./tasmota/definition.js";
export { victron } from "./victron/definition.js";
export { zigbee2mqtt } from "./zigbee2mqtt/definition.js";
