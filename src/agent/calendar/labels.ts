import { type CalendarLabel, type CalendarSettings, calendarLabel } from "./settings.js";

function wordsOf(text: string): string {
  const words =
    text
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}*]+/gu) ?? [];
  return ` ${words.join(" ")} `;
}

/** A phrase matches whole words, but for an end that has a `*`. The longest wins, so "home office" beats "office". */
export function labelOf(title: string, { titles, label }: CalendarSettings): CalendarLabel | undefined {
  const words = wordsOf(title.replaceAll("*", " "));
  const [best] = calendarLabel.options
    .flatMap((name) =>
      (titles[name] ?? []).map((one) => ({ name, phrase: wordsOf(one).replace(/^ \*|\* $/g, "") })),
    )
    .filter(({ phrase }) => words.includes(phrase))
    .sort((one, other) => other.phrase.length - one.phrase.length);
  return best?.name ?? label;
}
