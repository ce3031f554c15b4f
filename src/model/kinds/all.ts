// A kind is one file in this folder, and one line here.
export { battery } from "./battery.js";
export { cover } from "./cover.js";
export { light } from "./light.js";
export { plug } from "./plug.js";
export { room } from "./room.js";
export { sensor } from "./sensor.js";
export { thermostat } from "./thermostat.js";
export { variable } from "./variable.js";
export { waterHeater as water_heater } from "./water-heater.js";
