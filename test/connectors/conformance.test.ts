import { conformance } from "./conformance.js";
import { fakeEvcc, fakeSonnen, fakeVictron } from "./fakes/batteries.js";
import { fakeHttpDevice, fakeMqttDevice } from "./fakes/generic.js";
import { fakeModbusBattery } from "./fakes/modbus.js";
import { fakeShellyGen1, fakeShellyGen2 } from "./fakes/shelly.js";
import { fakeTasmota } from "./fakes/tasmota.js";
import { fakeZigbee2mqtt } from "./fakes/zigbee2mqtt.js";

const warm = [{ setpoint: 21 }, { setpoint: 18.5 }] as const;
const flip = [{ on: true }, { on: false }] as const;
const force = [{ mode: "charge" }, { mode: "auto" }] as const;

conformance("mqtt", { start: fakeMqttDevice, commands: warm, refusal: "sent" });
conformance("http", { start: fakeHttpDevice, commands: flip, refusal: "refused" });
conformance("Zigbee2MQTT", { start: fakeZigbee2mqtt, commands: warm, refusal: "unknown" });
conformance("Tasmota", { start: fakeTasmota, commands: flip, refusal: "unknown" });
conformance("Shelly Gen1", { start: fakeShellyGen1, commands: flip, refusal: "refused" });
conformance("Shelly Gen2", { start: fakeShellyGen2, commands: flip, refusal: "refused" });
conformance("Victron", { start: fakeVictron, commands: force, refusal: "sent" });
conformance("Modbus", { start: fakeModbusBattery, commands: force, refusal: "refused" });
conformance("sonnen", { start: fakeSonnen, commands: force, refusal: "refused" });
conformance("evcc", { start: fakeEvcc, commands: force, refusal: "refused" });
