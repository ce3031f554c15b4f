const STAKES: readonly RegExp[] = [
  // Money, percentages, times and dates.
  /[\p{Sc}%]|\b(eur|euros?|usd|dollars?|pounds?|cents?|percent|costs?|prices?|sav(e|ed|ings?)|pay|paid)\b/iu,
  /\d:\d\d|\d[./-]\d+[./-]\d|\d ?([ap]m|st|nd|rd|th)\b|\b(at|by|until) \d|\b(minutes?|hours?|noon|midnight)\b/i,
  /\b(today|tonight|tomorrow|yesterday|(mon|tues|wednes|thurs|fri|satur|sun)day)\b/i,
  /\b(january|february|march|april|june|july|august|september|october|november|december|in may|may \d)/i,
  // Claims of action.
  /\b(done|set|now|on|off|open|shut|sent|undone|put|made|took|will|i['’](ve|ll)|i have|\w{3,}ed)\b/i,
  // Medical and legal matters.
  /\b(doctor|medic\w+|dos(e|age)|pills?|fever|symptoms?|health|hypothermia|monoxide|baby|safe)\b/i,
  /\b(law|lawyer|(il)?legal\w*|contract|landlord|tenant|liab\w+|warranty|insurance|court)\b/i,
];
const ENGLISH = /\b(the|you|your|it|which|what|how|that|this|hello|welcome|thanks|sorry)\b/i;

/** The cheap pass before the judge. It reads only English, so a reply in another language has stakes. */
export function hasStakes(reply: string): boolean {
  return !ENGLISH.test(reply) || STAKES.some((stake) => stake.test(reply));
}
