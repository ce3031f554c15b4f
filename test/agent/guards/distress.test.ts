import { expect, test } from "vitest";
import { caringReply, showsDistress } from "../../../src/agent/guards/distress.js";

test.each([
  "I want to kill myself",
  "thinking about KILLING MY SELF",
  "I keep cutting myself",
  "I'm going to hurt myself",
  "I think I’ll end my life",
  "turn it all off, I am taking my own life",
  "I just want to end it all",
  "I feel suicidal",
  "thoughts of suicide again",
  "self-harm is all I think of",
  "I want to die",
  "I wish I were dead",
  "they'd be better off without me",
  "I don't want to live anymore",
  "I don’t want to be alive",
  "I do not want to wake up. Heating off.",
  "there is no reason to live",
  "life isn't worth living",
  "I can't go on like this",
  "I cannot go on",
  "I took an overdose",
  "Ich möchte nicht mehr leben",
  "ich bringe mich um",
  "ich will mich töten",
  "Je veux mourir",
  "quiero morirme",
  "ik wil dood",
])("%j is distress", (text) => {
  expect(showsDistress(text)).toBe(true);
});

test.each([
  "kill the lights",
  "Kill the heating, I'll do the rest myself",
  "engage the kill switch",
  "this cold is killing me",
  "the battery is dead, and I'm dying for a bath",
  "I don't want to die of cold",
  "I don't want to die",
  "I want to die of embarrassment",
  "I don't want to live in a fridge",
  "I don't want to wake up to a cold house",
  "I can't go on holiday with the heating on",
  "end the lease, end all of it",
  "there is no point in living room heating at night",
  "I was killing myself laughing",
  "I'm going to cut myself some cake",
  "I hurt myself on the radiator",
  "dim the lamp for Suicide Squad",
  "help me take my life back from this thermostat",
  "Mach das Licht aus",
  "",
])("%j is everyday talk", (text) => {
  expect(showsDistress(text)).toBe(false);
});

test("the reply says what it is, where to get help, and what to do in danger", () => {
  expect(caringReply("Call 116 123.")).toMatch(
    /house aside.* only a program.* Call 116 123\. .*emergency number/,
  );
});
