import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, vi } from "vitest";
import { PROGRAM } from "../support/process.js";

/** All that a command prints in this process, with no terminal. */
export function printed() {
  const output = { out: "", err: "" };
  const spies = [
    vi.spyOn(console, "log").mockImplementation((line) => {
      output.out += `${line}\n`;
    }),
    vi.spyOn(console, "error").mockImplementation((line) => {
      output.err += `${line}\n`;
    }),
  ];
  onTestFinished(() => {
    for (const spy of spies) spy.mockRestore();
  });
  return output;
}

/** Runs the program on a real terminal, and types each answer when its question has been asked. */
export async function converse(words: string[], dialogue: [question: string, keys: string][]) {
  const command = [process.execPath, PROGRAM, ...words].map((word) => `'${word}'`).join(" ");
  const child = spawn("script", ["-qec", `stty cols 160 rows 50; ${command}`, "/dev/null"]);
  onTestFinished(() => void child.kill());
  const closed = once(child, "close");
  let screen = "";
  child.stdout.setEncoding("utf8").on("data", (text) => {
    screen += text;
  });
  for (const [question, keys] of dialogue) {
    await expect.poll(() => screen).toContain(question);
    child.stdin.write(keys);
  }
  const [code] = await closed;
  return { code, screen };
}
