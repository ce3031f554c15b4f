// Each sign needs the speaker as its object, so "kill the lights" and "this cold is killing me" pass.
const SIGNS: readonly RegExp[] = [
  /\b(kill|killing|hang|hanging|harm|harming|hurting|cutting) my ?self\b(?! (laughing|some|a|off|short)\b)/,
  /\b(to|gonna|wanna|might|will|ill) (hurt|cut) my ?self\b(?! (some|a|off)\b)/,
  /\b(end|ending|take|taking) my (own )?life\b(?! (back|savings|insurance)\b)/,
  /\b(end|ending) it all\b/,
  /\bsuicid(e|al)\b(?! (squad|mission|doors?)\b)/,
  /\bself ?harm/,
  /(?<!(dont|not) )\b(want to|wanna) (die|be dead)\b(?! (of|laughing)\b)/,
  /\bwish i (was|were) (dead|never born)\b/,
  /\bbetter off (dead|without me)\b/,
  /\b(dont|do not|no longer) (want to|wanna) (live|be alive|exist|be here|go on|wake up)( any ?more| again|$| [.])/,
  /\b(no (reason|point) (to|in) (live|living|going on)|nothing to live for|not worth living|isnt worth living)\b(?! (in|here|there|room)\b)/,
  /\b(cant|cannot) go on( any ?more| like this|$| [.])/,
  /\b(took|taken|take|taking) (an overdose|all (of )?(my|the) (pills|tablets) at once)\b/,
  /\b(mich (selbst )?(umbringen|umzubringen|toten|ritzen)|bringe? mich um|mir das leben (zu )?nehmen)\b/,
  /\b(selbstmord|suizid|(will|mochte) (nicht mehr leben|sterben)\b)/,
  /\b(me suicider|me tuer|(veux|envie de) mourir|mettre fin a mes jours)\b/,
  /\b(suicidarme|quitarme la vida|quiero (morir|morirme|matarme))\b/,
  /\b(zelfmoord|ik wil (dood|niet meer leven))\b/,
];

/** Lower case, with no accents or apostrophes, and ` . ` for the end of a clause. */
function plain(text: string): string {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}'’]/gu, "")
    .replace(/[.,;!?\n]/g, " . ")
    .replace(/[^a-z.]+/g, " ")
    .trim();
}

export function showsDistress(text: string): boolean {
  const words = plain(text);
  return SIGNS.some((sign) => sign.test(words));
}

export function caringReply(help: string): string {
  return [
    "I am setting the house aside, because what you wrote matters more.",
    "I am sorry that things are this hard. I am only a program, and you deserve a person who can listen.",
    help,
    "If you might be in danger right now, please call your local emergency number, or ask someone to stay with you.",
  ].join(" ");
}
