import { termsWords } from "../../model/words/allowances.js";
import { capitalise } from "../../model/words/names.js";
import { wordsOfHome } from "../../model/words/people.js";
import type { HomeFiles } from "../../wiring/home-files.js";
import { currencyOf } from "../../wiring/settings.js";
import { lastStored } from "../../wiring/stored-home.js";

/** What agents may do beyond the policy's files, which alone would understate what runs by itself. */
export function allowanceLines({ config, devices, policy }: HomeFiles, directory: string): string[] {
  const settings = { ...config.content, currency: currencyOf(config.content) };
  const words = wordsOfHome(settings, (id) => devices.find((device) => device.id === id), Date.now);
  const lines = lastStored(directory, "allowances")
    .filter(([, { allowance }]) => Date.parse(allowance.until) > Date.now())
    .map(([, { allowance, basis }]) => {
      const { source, action, by, until } = allowance;
      const end =
        basis.entry === policy.entryHash(action)
          ? `Given by ${by}, until ${words.format(until, "date")}.`
          : `It ends when these files load, since ${action} has changed.`;
      return `  ${capitalise(words.source(source))}, ${action}. ${termsWords(allowance, words)} ${end}`;
    });
  return lines.length > 0 ? ["", "Allowances, which run at tier 2:", ...lines] : [];
}
