import { confirm, select, text } from "@clack/prompts";
import { machineTimeZone } from "../../model/local-time.js";
import { type Answers, FAULTS, type InitFlags } from "./answers.js";
import { askEnergy } from "./energy-questions.js";
import { askNotices } from "./notice-question.js";
import { askPlace } from "./place-question.js";
import { answerTo } from "./terminal.js";
import { askSecret } from "./typed-answers.js";

/** The suggestion is what a bare Enter gives. */
async function line(key: keyof typeof FAULTS, message: string, suggestion: string): Promise<string> {
  const validate = (typed = ""): string | undefined => {
    const fault = FAULTS[key](typed.trim() || suggestion);
    return fault && `It ${fault}.`;
  };
  const typed = await answerTo(
    text({ message, placeholder: suggestion, defaultValue: suggestion, validate }),
  );
  return typed.trim() || suggestion;
}

async function askBroker(): Promise<Pick<Answers, "mqtt" | "mqttUsername">> {
  const message = "Do you have MQTT devices, such as Zigbee2MQTT or Tasmota?";
  const options = [
    { value: "none", label: "No" },
    { value: "own", label: "Yes, through a broker that I run" },
    { value: "embedded", label: "Yes, and Hearthgate should be the broker" },
  ];
  const choice = await answerTo(select({ message, options }));
  if (choice !== "own") return choice === "embedded" ? { mqtt: choice } : {};
  return {
    mqtt: await line("mqtt", "Where is the broker?", "mqtt://localhost:1883"),
    mqttUsername: (await answerTo(text({ message: "Its user name, if it asks for one" }))) || undefined,
  };
}

/** Asks what the flags leave open. */
export async function ask(flags: InitFlags): Promise<Answers> {
  const answers: Answers = { ...flags };
  answers.owner ??= await line("owner", "What is your name?", "owner");
  answers.timezone ??= await line("timezone", "Which time zone is the home in?", machineTimeZone());
  answers.lan ??= await answerTo(confirm({ message: "May phones and devices on your network connect?" }));

  if (!answers.homeAssistant && (await answerTo(confirm({ message: "Do you use Home Assistant?" })))) {
    answers.homeAssistant = await line("homeAssistant", "Where is it?", "http://homeassistant.local:8123");
  }
  if (answers.homeAssistant) {
    answers.homeAssistantToken = await askSecret("A long-lived token, from its Profile, Security");
  }

  if (!answers.mqtt) Object.assign(answers, await askBroker());
  if (answers.mqttUsername) answers.mqttPassword = await askSecret("The broker's password");
  answers.location ??= await askPlace();
  answers.energy = await askEnergy(answers.homeAssistant !== undefined);
  Object.assign(answers, await askNotices(answers));
  // The devices of an embedded broker have yet to be given its password.
  if (answers.homeAssistant || (answers.mqtt && answers.mqtt !== "embedded"))
    answers.searchNow = await answerTo(confirm({ message: "Look for your devices and rooms now?" }));
  return answers;
}
