import { randomBytes } from "node:crypto";
import { mapValues } from "../../model/json.js";
import { machineTimeZone } from "../../model/local-time.js";
import { firstPolicy } from "../../wiring/first-policy.js";
import { CONFIG_FILE } from "../../wiring/stored-home.js";
import { type Answers, PASSWORD_VARIABLE, TOKEN_VARIABLE } from "./answers.js";
import { chosenModel } from "./chosen-model.js";
import { devicesSection, energySection } from "./energy-sections.js";
import { noticesSection } from "./notices.js";
import { locationLine, weatherSection } from "./place.js";
import { schemaFiles, schemaLine } from "./schemas.js";

/** JSON's quotes are YAML's too, so no answer can break out of its value. */
const quoted = JSON.stringify;

function fromEnvironment(name: string): string {
  return `\${${name}}`;
}

function brokerSection({ mqtt, mqttUsername, mqttPassword, lan }: Answers): string {
  if (!mqtt) {
    return `# For Zigbee2MQTT, Tasmota and other MQTT devices: your broker, or { embedded: true }.
# mqtt: { url: "mqtt://localhost:1883" }`;
  }
  if (mqtt === "embedded") {
    return `# A broker inside the daemon. Devices sign in as below, and only the door can publish commands.
mqtt:
  embedded: true
  host: ${lan ? "0.0.0.0" : "127.0.0.1 # 0.0.0.0 lets devices on the network in."}
  port: 1883
  username: devices
  password: ${quoted(randomBytes(12).toString("hex"))}`;
  }
  const login = `
  username: ${quoted(mqttUsername)}
  password: ${quoted(mqttPassword ?? fromEnvironment(PASSWORD_VARIABLE))}`;
  return `# Give the broker an access list, so that only Hearthgate can publish commands: see docs/start.md.
mqtt:
  url: ${quoted(mqtt)}${mqttUsername ? login : ""}`;
}

function homeAssistantSection({ homeAssistant, homeAssistantToken }: Answers): string {
  const token = quoted(homeAssistantToken ?? fromEnvironment(TOKEN_VARIABLE));
  return homeAssistant
    ? `home_assistant:\n  url: ${quoted(homeAssistant)}\n  token: ${token}`
    : `# home_assistant: { url: "http://homeassistant.local:8123", token: ${token} }`;
}

function agentSection(answers: Answers): string {
  const chosen = chosenModel(answers);
  if (!chosen) {
    return `# To talk to the house, name a model. This one is served by Ollama on the same machine.
# agent:
#   model: { provider: openai-compatible, base_url: "http://127.0.0.1:11434/v1", name: qwen3 }`;
  }
  const lines = Object.entries(chosen.settings).map(([key, value]) => `    ${key}: ${quoted(value)}`);
  return [
    "# `hearthgate doctor` tries the model. See docs/models.md.",
    "agent:",
    "  model:",
    ...lines,
    "  # It looks over the house by itself at these times, and on news. See docs/agent.md.",
    '  wake: { at: ["07:00"] }',
  ].join("\n");
}

function configText(answers: Answers): string {
  const { timezone = machineTimeZone(), fahrenheit, lan, port = 8470 } = answers;
  return `# After a change, run \`hearthgate check\` and send the daemon SIGHUP.
# A value such as "${fromEnvironment("NAME")}" is read from the environment.

timezone: ${quoted(timezone)} # Schedules and daily caps follow it.
temperature_unit: ${fahrenheit ? "fahrenheit" : "celsius"} # What the app shows. Policies and rules are always in °C.
${locationLine(answers.location)}

# The app and the API. With 0.0.0.0, phones on the network can connect; with 127.0.0.1, only this machine.
http: { host: ${lan ? "0.0.0.0" : "127.0.0.1"}, port: ${port} }

${brokerSection(answers)}

# The token is a long-lived one, from Profile, Security in Home Assistant.
${homeAssistantSection(answers)}

# \`hearthgate discover\` adds to these. For other devices, see docs/devices.md.
${devicesSection(answers.energy)}

# \`hearthgate discover\` proposes these from the devices, each with a week. See docs/rooms.md.
rooms: {}

# A hot-water tank gets a week and a hygiene run once its plug and probe are devices. See docs/hot-water.md.

${weatherSection(answers.location)}

${energySection(answers.energy)}

${noticesSection(answers)}

${agentSection(answers)}
`;
}

/** They name no device, since a new home has none, and so load as they are. */
const EXAMPLE_RULES = `# Rules only ask. The door decides each request by the files in policies/.
# Weeks, holidays, open windows and frost need no rule, since rooms see to those themselves.
# To try an example, take the # from its lines and run \`hearthgate check\`. For rules that read and set devices, see docs/rules.md.

# - id: heating_season
#   description: A reminder on the first of October
#   when: { cron: "0 9 1 10 *" }
#   then:
#     - { notify: Bleed the radiators and check the boiler's pressure. }

# - id: winter_valves
#   description: A reminder at the start of each month in winter
#   when: { cron: "0 18 1 * *" }
#   if: now.month >= 11 || now.month <= 2
#   then:
#     - { notify: Look at the valves' batteries. }
`;

/** The files of a new home, by their path in it. */
export function newHomeFiles(answers: Answers): Record<string, string> {
  return {
    [CONFIG_FILE]: schemaLine("config") + configText(answers),
    ...mapValues(firstPolicy(), (text) => schemaLine("policy") + text),
    "rules/heating.yaml": schemaLine("rules") + EXAMPLE_RULES,
    ...schemaFiles(),
  };
}
