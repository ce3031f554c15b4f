// Which tools a message may need, by its words. A cue only offers a tool: the model still decides, and so does the door.

const DAY = "(mon|tues|wednes|thurs|fri|satur|sun)days?";

function cue(words: string): RegExp {
  return new RegExp(`\\b(${words})\\b`, "i");
}

/** The narrower topics come first, since a small model may have no room for all that match. */
const TOPICS: readonly [cue: RegExp, tools: string[]][] = [
  [cue("undo|revert|back|never ?mind|as it was"), ["turn_undo"]],
  [cue("cancel\\w*|call\\w* (it )?off|is off|after all|not going|staying|scrap|no longer"), ["plan_cancel"]],
  [cue("away|holidays?|vacation|trip|travel\\w*|abroad|gone|out of town|leav\\w+"), ["holiday_set"]],
  [cue("remember|notes?|keep in mind|don.t forget"), ["note_write"]],
  [cue("forget|notes"), ["note_revise", "note_read_untrusted"]],
  [/\w\.[a-z]{2,4}\b|\b(files?|letter|document)\b/i, ["file_read"]],
  [cue("calendar|busy|appointments?|meetings?|events?|diary|agenda"), ["calendar_busy"]],
  [cue("titles?|called|named"), ["calendar_titles"]],
  [cue("battery|storm\\w*|thunderstorm|power cut|outage|blackout"), ["goal_battery", "battery_reserve"]],
  [cue("why|who"), ["device_why"]],
  [cue("weather|forecast|rain\\w*|snow\\w*|frost\\w*|wind|windy|sunny|outside"), ["weather_read"]],
  [cue("bill|expensive|cost|spen[dt]|pa(y|id)|kwh|used?|usage|consum\\w+"), ["energy_report"]],
  [cue("prices?|electricity|cheap\\w*|expensive|dear\\w*|costs?|tariff|rates?"), ["energy_plan"]],
  [cue("(did|have) you|you (did|changed?|done)|changes|happened|activity|lately"), ["activity_read"]],
  [
    cue(
      `schedule|timetable|programm?e?|week(end|day)s?|${DAY}|always|every|daily|for good|from now on|usually`,
    ),
    ["rules_read", "week_set"],
  ],
  [cue("was|were|did|been|last|past|yesterday|overnight|lowest|highest"), ["history_read"]],
  [/\d[:.]\d\d|\d ?[ap]m\b|\b(at \d|tonight|tomorrow|later|noon|midnight|when)/i, ["schedule_add"]],
  [cue("planned|plans?|pending|waiting"), ["plans_list", "plan_cancel"]],
  [cue("sav(ed|ings?)"), ["energy_savings"]],
  [cue("charg\\w+|discharg\\w+"), ["battery_set", "goal_plug"]],
  [cue("rules?"), ["rules_read", "rule_add", "rule_change"]],
];

/** In several languages, since a length of time that is missed makes a change last. */
const LENGTH_OF_TIME =
  /\d\s?(h|m|hrs?|mins?)\b|hour|minut|stunde|heure|godzin|\b(horas?|or[ae]|uur|timm?e[rs]?|days?|weeks?|until|till?|bis|while|briefly)\b/i;

export function namesLengthOfTime(text: string): boolean {
  return LENGTH_OF_TIME.test(text);
}

/** A bare "at 7" may as well be a temperature, and a time after "until" is an end. */
const LATER_TIME =
  /(?<!\b(?:until|till|bis|by) (?:tomorrow )?)\b(\d\d?(:\d\d| ?([ap]m|o.clock|uhr)\b)|tonight|tomorrow|noon|midnight)/i;

export function namesLaterTime(text: string): boolean {
  return LATER_TIME.test(text);
}

const BRIGHTNESS = /%|percent|prozent|bright|dim|dark|half|full|max|low|soft|(?<![\d:])\d+(?![\d:]| ?[ap]m)/i;

export function namesBrightness(text: string): boolean {
  return BRIGHTNESS.test(text);
}

/** One clause that asks. "How about 20?" and "Is it cold? Turn it up" are requests. */
const PLAIN_QUESTION =
  /^\s*(how|what|when|why|who|which|where|is|are|was|were|did|does|has)\b(?!.*\b(about|if|and|then|please|possible)\b)[^.?!,;]*\??\s*$/i;

export function isPlainQuestion(text: string): boolean {
  return PLAIN_QUESTION.test(text);
}

/** Every tool that some words can bring. */
export const CUED_TOOLS: ReadonlySet<string> = new Set(TOPICS.flatMap(([, tools]) => tools));

/** The names of the tools that these texts call for. Those of an earlier text come first. */
export function cuedBy(texts: readonly string[]): string[] {
  return texts.flatMap((text) => TOPICS.flatMap(([pattern, tools]) => (pattern.test(text) ? tools : [])));
}
