/** Whole units, perhaps in groups of three, and then perhaps cents after a point or a comma. */
const AMOUNT = /^(\d+|\d{1,3}(?:[.,' ]\d{3})+)(?:[.,](\d{1,2}))?$/;

/** Whether a person has typed this amount, to the cent. */
export function isAmount(typed: string, amount: number): boolean {
  const [, whole, cents = ""] = AMOUNT.exec(typed.trim()) ?? [];
  if (whole === undefined) return false;
  return Number(whole.replace(/\D/g, "") + cents.padEnd(2, "0")) === Math.round(amount * 100);
}
