import { type CountryCode, isValidPhoneNumber } from "libphonenumber-js/max";
import type { RedactSettings } from "../settings.js";

export type Redact = (text: string) => string;

// Every repetition is bounded, so that no text makes these backtrack for long.
const EMAIL = /[\p{L}\p{N}][\p{L}\p{N}._%+'-]{0,63}@(?:[\p{L}\p{N}-]{1,63}\.){1,8}\p{L}{2,24}/gu;
const DIGIT_GROUPS = /(?<!\d[.,]?)\d{1,19}(?:[\p{Zs}\p{Pd}]\d{1,19}){0,40}(?!\d)/gu;
const GAP = /(\D)/;

const DATE = /\d{4}[./-][01]\d[./-][0-3]\d|[0-3]?\d[./-][0-3]?\d[./-](?:\d\d){1,2}/;
const TIME = /[0-2]?\d:[0-5]\d|(?:[01]\d|2[0-4])\.[0-5]\d/;
const AMOUNT = /\d{1,10}(?:[.,]\d{1,3})?\s?(?:[kM]?Wh?\b|m[³3]|[°%€$£]|EUR|USD|ppm)/;
/** Figures that stay, although their digits could pass for part of a phone number. */
const FIGURE = new RegExp(
  `(?<!\\d[.-]?)(${DATE.source}|${TIME.source}|${AMOUNT.source})(?!\\.?\\d|-\\d\\d-)`,
);

const DIALLED = /(?<![\p{L}\d+]|\d[.,])(?:\((?=\+?\d{1,6}\)))?\+?\d(?:[\p{Zs}\p{Pd}()./]{0,3}\d){6,40}/gu;
const NORTH_AMERICAN = /^(1\D{1,2})?\(?[2-9]\d\d\D{1,2}\d{3}\D\d{4}$/;
const DECIMAL = /^\+?\d+\.\d{1,3}$/;
const WORD_GAP = /(\p{Zs})/u;

function digitsOf(text: string): string {
  return text.replace(/\D/g, "");
}

function passesLuhn(digits: string): boolean {
  const sum = [...digits].reverse().reduce((total, digit, place) => {
    const weighted = Number(digit) * (place % 2 === 0 ? 1 : 2);
    return total + (weighted > 9 ? weighted - 9 : weighted);
  }, 0);
  return sum % 10 === 0;
}

function isCard(text: string): boolean {
  const digits = digitsOf(text);
  return /^[2-6]\d{3}/.test(text) && digits.length >= 13 && digits.length <= 19 && passesLuhn(digits);
}

/** Known by its shape, since a number that no register lists is still someone's typo away from one. */
function isPhone(text: string, country: string | undefined): boolean {
  const digits = digitsOf(text);
  if (digits.length > 15 || DECIMAL.test(text) || !/^[(+\d].*\d$/.test(text)) return false;
  if (/^\(?\+[1-9]/.test(text)) return digits.length >= 8;
  // A meter's reading has leading zeros too, but fewer digits and no gaps.
  if (/^\(?00?[1-9]/.test(text)) return digits.length >= (digits === text ? 10 : 9);
  if (NORTH_AMERICAN.test(text)) return true;
  return country !== undefined && digits.length >= 8 && isValidPhoneNumber(text, country as CountryCode);
}

/** In a run of digit groups, replaces each longest stretch of whole groups that `replace` has words for. */
function replaceStretches(
  run: string,
  gap: RegExp,
  replace: (stretch: string) => string | undefined,
): string {
  // Groups stand at the even places, and the gaps between them at the odd ones.
  const pieces = run.split(gap);
  for (let first = 0; first < pieces.length; first += 2) {
    for (let last = pieces.length - 1; last >= first; last -= 2) {
      const words = replace(pieces.slice(first, last + 1).join(""));
      if (words === undefined) continue;
      pieces.splice(first, last + 1 - first, words);
      break;
    }
  }
  return pieces.join("");
}

/** Takes out emails, phone numbers and card numbers, but for those allowed. Dates, prices and readings stay. */
export function redactor({ allow, country }: RedactSettings): Redact {
  const emails = allow.map((entry) => entry.toLowerCase());
  // `+49 30 123456` and `030 123456` are one number, so the shorter is compared with the end of the longer.
  const national = (text: string): string => digitsOf(text.replace("(0)", "")).replace(/^0+/, "");
  const phones = allow.filter((entry) => !entry.includes("@")).map(national);
  const isAllowed = (number: string): boolean =>
    phones.some(
      (own) => Math.abs(own.length - number.length) <= 3 && (own.endsWith(number) || number.endsWith(own)),
    );

  const email = (found: string): string => (emails.includes(found.toLowerCase()) ? found : "[email removed]");
  const card = (stretch: string): string | undefined => (isCard(stretch) ? "[card removed]" : undefined);
  const phone = (stretch: string): string | undefined => {
    if (!isPhone(stretch, country)) return undefined;
    return isAllowed(national(stretch)) ? stretch : "[phone removed]";
  };
  return (text) =>
    text
      .replace(EMAIL, email)
      .replace(DIGIT_GROUPS, (run) => replaceStretches(run, GAP, card))
      .split(FIGURE)
      .map((piece, place) =>
        place % 2 === 1 ? piece : piece.replace(DIALLED, (run) => replaceStretches(run, WORD_GAP, phone)),
      )
      .join("");
}
