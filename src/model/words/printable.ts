/** One line that cannot steer a terminal, for text that a device, a program or a model had a say in. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu, " ").trim();
}
