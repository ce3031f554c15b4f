import type { ConditionPart } from "../../model/rules.js";
import { labelOf, nameWords } from "../../model/words/names.js";
import { deviceOf } from "../state/house.js";
import { wording } from "./wording.js";

type Test = NonNullable<ConditionPart["test"]>;

const OF_AMOUNTS: Record<Test["is"], string> = {
  "==": "",
  "!=": "anything but ",
  "<": "under ",
  "<=": "at most ",
  ">": "over ",
  ">=": "at least ",
};
const OF_TIMES = {
  ...OF_AMOUNTS,
  "<": "before ",
  "<=": "no later than ",
  ">": "after ",
  ">=": "no earlier than ",
};

/** `lounge.temperature` as `Lounge, temperature`. The others are of `now`, `sun`, `energy` and the like. */
function subjectWords(name: string): string {
  const [id = "", property = ""] = name.split(".");
  const device = deviceOf(id);
  const label = labelOf(property, device);
  const subject = device ? wording.device(id) : id !== "now" && nameWords(id);
  if (!subject) return label;
  return device && ["on", "value", "open"].includes(property)
    ? subject
    : `${subject}, ${label.toLowerCase()}`;
}

function valueWords(name: string, value: unknown): string {
  const [id = "", property = ""] = name.split(".");
  const isPrice = id === "energy" && property.endsWith("price") && typeof value === "number";
  return isPrice ? wording.money(value, undefined, 4) : wording.value(deviceOf(id), property, value);
}

/** `Lounge, temperature: 19 °C` */
export function readingWords({ name, value }: ConditionPart["readings"][number]): string {
  return `${subjectWords(name)}: ${valueWords(name, value)}`;
}

/** `under 17 °C`, in the reader's unit. It names its subject unless that is the part's one reading. */
export function testWords({ name, is, value, other }: Test, readings: ConditionPart["readings"]): string {
  const comparison = (name.startsWith("now.") ? OF_TIMES : OF_AMOUNTS)[is];
  const wanted = comparison + (other ? `“${subjectWords(other)}”` : valueWords(name, value));
  return other || readings.length !== 1 ? `“${subjectWords(name)}” to be ${wanted}` : wanted;
}
