import { randomBytes } from "node:crypto";
import { mapValues } from "../../model/json.js";
import { machineTimeZone } from "../../model/local-time.js";
import { demoFile, firstPolicy } from "../../wiring/first-policy.js";
import { CONFIG_FILE } from "../../wiring/stored-home.js";
import { type Answers, PASSWORD_VARIABLE, TOKEN_VARIABLE } from "./answers.js";
import { chosenModel } from "./chosen-model.js";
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
# location: { latitude: 52.5, longitude: 13.4 } # For sunrise, sunset and solar forecasts.

# The app and the API. With 0.0.0.0, phones on the network can connect; with 127.0.0.1, only this machine.
http: { host: ${lan ? "0.0.0.0" : "127.0.0.1"}, port: ${port} }

${brokerSection(answers)}

# The token is a long-lived one, from Profile, Security in Home Assistant.
${homeAssistantSection(answers)}

# \`hearthgate discover\` adds to these. For other devices, see docs/devices.md.
devices: {}

# \`hearthgate discover\` proposes these from the devices, each with a week. See docs/rooms.md.
rooms: {}

# A hot-water tank with a week and a hygiene run. See docs/hot-water.md.
# hot_water:
#   tank: { plug: immersion, sensor: tank_probe }

# With the weather, which needs the location above, each room is warm on time. See docs/heating-plan.md.
# weather: { source: open-meteo }

# Where to tell you that something waits for a person.
# notify:
#   - ntfy: https://ntfy.sh/a-topic-that-nobody-can-guess

${agentSection(answers)}
`;
}

function exampleRulesText(): string {
  const examples = demoFile("rules/heating.yaml").replace(/^(?=[^#\n])/gm, "# ");
  return `# Examples. Take the # from one, put in the ids of your own devices, and run \`hearthgate check\`.\n${examples}`;
}

/** The files of a new home, by their path in it. */
export function newHomeFiles(answers: Answers): Record<string, string> {
  return {
    [CONFIG_FILE]: schemaLine("config") + configText(answers),
    ...mapValues(firstPolicy(), (text) => schemaLine("policy") + text),
    "rules/heating.yaml": schemaLine("rules") + exampleRulesText(),
    ...schemaFiles(),
  };
}
