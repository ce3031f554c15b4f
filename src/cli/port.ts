import { InvalidArgumentError } from "commander";

export function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError("Write a number up to 65535.");
}
