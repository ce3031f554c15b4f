/**
 * Every screen and sheet of the show house: the screen's address, the buttons to press there, and words
 * that say it has loaded. They are visited in this order, since the last ones change the house.
 */
export const SCENES = {
  home: { at: "", until: "Living room" },
  room: { at: "", press: [/^Living room \d/], until: "Edit week" },
  thermostat: { at: "", press: [/^Living room \d/, /^Sofa radiator/], until: "Now" },
  lamp: { at: "", press: [/^Living room \d/, /^Reading lamp/], until: "Now" },
  tank: { at: "", press: [/^Hot water \d/], until: "hygiene run" },
  battery: { at: "", press: [/^Battery \d/], until: "Now" },
  week: { at: "week/living_room", until: "Add a time" },
  away: { at: "away", until: "Holiday" },
  passkey: { at: "settings", press: ["Add a passkey"], until: "fingerprint" },
  approvals: { at: "approvals", until: "Why you are asked" },
  activity: { at: "activity", until: "Today" },
  energy: { at: "energy", until: "The plan" },
  goal: { at: "energy", press: ["Add a goal"], until: "Set the goal" },
  chat: { at: "chat", until: "What can I do" },
  conversations: { at: "chat", press: ["Earlier"], until: "sauna" },
  conversation: { at: "chat", press: ["Earlier", /^Make the bathroom/], until: "What really happened" },
  rules: { at: "rules", until: "Cold evening" },
  why: { at: "rules", press: ["Why not now?"], until: /It (is|runs|goes|cannot) / },
  rehearsal: { at: "rehearsal", until: "Blinds: " },
  "go-live": { at: "rehearsal", press: ["Go live"], until: "Go live now?" },
  agents: { at: "agents", until: "Requests today" },
  more: { at: "more", until: "What runs by itself" },
  setup: { at: "setup", until: "Make a room" },
  "find-devices": { at: "setup/devices", until: "Hall radiator" },
  "change-room": { at: "setup/room/living_room", until: "Thermometer" },
  boiler: { at: "setup/boiler", until: "While everything is stopped" },
  tariff: { at: "setup/tariff", until: "What you pay" },
  settings: { at: "settings", until: "Member since" },
  pairing: { at: "settings", press: ["Pair a phone"], until: "Whose phone" },
  stop: { at: "", press: ["Stop"], until: "Stop what?" },
  stopped: { at: "", press: ["Stop", "Stop everything"], until: "Everything is stopped" },
  resume: { at: "", press: ["Resume"], until: "Resume?" },
  "sign-out": { at: "settings", press: ["Sign out"], until: "Sign out?" },
  pair: { at: "settings", press: ["Sign out", "Sign out"], until: "Pair this phone" },
};

export async function visit(page, { at, press = [], until }) {
  await page.getByRole("navigation").waitFor();
  await page.evaluate(async (hash) => {
    for (const next of ["#/elsewhere", hash]) {
      const changed = new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
      location.hash = next;
      await changed;
    }
  }, `#/${at}`);
  for (const name of press) await page.getByRole("button", { name, exact: true }).last().click();
  const front = page.locator(".shell, .doorstep, dialog").last();
  await front.getByText(until).first().waitFor();
  await page.waitForFunction(() => !document.querySelector(".loading, .chart-canvas:empty"));
}
