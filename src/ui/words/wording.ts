import { PeopleWords } from "../../model/words/people.js";
import { homeNowMs } from "../state/home-clock.js";
import { deviceOf, house } from "../state/house.js";
import { temperatureUnit } from "../state/preferences.js";

/** The app speaks English, in the phone's own variety of it. */
export const LOCALE = navigator.language.startsWith("en") ? navigator.language : "en-GB";

export const wording = new PeopleWords({
  device: deviceOf,
  temperatureUnit,
  timeZone: () => house().timezone,
  nowMs: homeNowMs,
  currency: () => house().currency,
  me: () => house().me.name,
  locale: LOCALE,
});
