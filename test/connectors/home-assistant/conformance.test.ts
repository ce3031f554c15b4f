import { conformance, type Peer } from "../conformance.js";
import { fakeHomeAssistant, thermostat } from "./fake.js";

const TREATMENTS = { obey: undefined, refuse: "service_validation_error", hang: "hang" };

async function start() {
  const server = await fakeHomeAssistant(thermostat());
  const subject = { kind: "thermostat", connector: "home_assistant", entity: "climate.hall" };
  const peer: Peer = {
    ...server.wire,
    config: { home_assistant: server.settings, devices: { subject } },
    commands: server.calls,
    behaviour: "obey",
    babble: (text) => text && server.sendRaw(text),
  };
  server.treat = () => TREATMENTS[peer.behaviour];
  return peer;
}

conformance("Home Assistant", {
  start,
  commands: [{ setpoint: 21 }, { setpoint: 18.5 }],
  refusal: "refused",
  repeatConfirmedBy: "bridge",
});
