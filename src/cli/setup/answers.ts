import type { z } from "zod";
import { tokenName } from "../../model/access.js";
import { CallError } from "../../model/errors.js";
import { settings } from "../../wiring/settings.js";
import type { ModelFlags } from "../model-flags.js";
import { chosenModel } from "./chosen-model.js";
import type { EnergyAnswers } from "./energy-sections.js";
import type { NoticeFlags } from "./notices.js";
import { PLACE_FORM, parsePlace } from "./place.js";

export interface InitFlags extends ModelFlags, NoticeFlags {
  timezone?: string;
  location?: string;
  fahrenheit?: boolean;
  lan?: boolean;
  port?: number;
  mqtt?: string;
  mqttUsername?: string;
  homeAssistant?: string;
  owner?: string;
  yes?: boolean;
}

/** Secrets are never flags, which would stay in the shell's history. */
export interface Answers extends InitFlags {
  mqttPassword?: string;
  homeAssistantToken?: string;
  energy?: EnergyAnswers;
  /** Goes straight on to the devices, the rooms and the heat source. */
  searchNow?: boolean;
}

export const PASSWORD_VARIABLE = "MQTT_PASSWORD";
export const TOKEN_VARIABLE = "HOME_ASSISTANT_TOKEN";

/** The variables that stand in the config for secrets that nobody typed. */
export function secretVariables(answers: Answers): string[] {
  const keyVariable = chosenModel(answers)?.keyVariable;
  return [
    ...(answers.mqttUsername && !answers.mqttPassword ? [PASSWORD_VARIABLE] : []),
    ...(answers.homeAssistant && !answers.homeAssistantToken ? [TOKEN_VARIABLE] : []),
    ...(keyVariable ? [keyVariable] : []),
  ];
}

function faultBy(schema: z.ZodType): (typed: string) => string | undefined {
  return (typed) => schema.safeParse(typed).error?.issues[0]?.message;
}

/** What is wrong with a flag or an answer, as the end of a sentence. */
export const FAULTS = {
  owner: faultBy(tokenName),
  timezone: faultBy(settings.shape.timezone),
  mqtt: faultBy(settings.shape.brokers.unwrap().valueType.shape.url),
  homeAssistant: faultBy(settings.shape.home_assistant.unwrap().shape.url),
};

export function checkFlags({
  owner,
  timezone,
  location,
  mqtt,
  mqttUsername,
  homeAssistant,
  port,
}: InitFlags): void {
  const broker = mqtt === "embedded" ? undefined : mqtt;
  const faults = Object.entries({
    owner: owner !== undefined && FAULTS.owner(owner),
    timezone: timezone !== undefined && FAULTS.timezone(timezone),
    location: location !== undefined && !parsePlace(location) && PLACE_FORM,
    mqtt: broker !== undefined && FAULTS.mqtt(broker),
    "mqtt-username": mqttUsername !== undefined && !broker && "needs your broker's address in --mqtt",
    "home-assistant": homeAssistant !== undefined && FAULTS.homeAssistant(homeAssistant),
    port: port === 0 && "must not be 0, since a phone has to find it again",
  }).flatMap(([flag, fault]) => (fault ? `--${flag} ${fault}.` : []));
  if (faults.length > 0) throw new CallError("invalid", faults.join("\n"));
}
