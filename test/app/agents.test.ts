import { expect, test } from "vitest";
import { BUILT_IN_AGENT } from "../../src/model/source.js";
import { DAY_MS } from "../../src/model/time-units.js";
import { OWNER, plug, plugPolicy } from "../support/house.js";
import { button, goTo, needsChromium, shows } from "./support/browser.js";
import { appHome } from "./support/home.js";

needsChromium();

test("an owner accepts an offer and ends the allowance, while a member only sees them", async () => {
  const startMs = Date.parse("2031-01-14T12:00:00+01:00");
  const home = await appHome({
    startMs,
    actions: { "plug.set": { ...plugPolicy, sources: { agent: { tier: 3 } } } },
  });
  const ask = (on: boolean) =>
    home.daemon.core.bind(BUILT_IN_AGENT).submit(plug("heater", on, on ? { for: "2h" } : {}));
  for (let count = 0; count < 8; count++) {
    if (count === 4 || count === 6) {
      await home.daemon.stop();
      await home.start(startMs + (count / 2) * DAY_MS);
    }
    await home.daemon.core.controls.approve(OWNER, (await ask(count % 2 === 0)).approval_id as string);
  }
  const [owner, member] = [await home.phone(), await home.phone("Ben", "member")];
  await owner.setViewportSize({ width: 360, height: 740 });
  for (const phone of [owner, member]) await goTo(phone, "Agents");
  await shows(owner, /You approved 8 of 8, on 3 days.* On for up to 2 hours; off At most 3 times a day/);
  await shows(member, "Only an owner can answer this.");
  expect(await owner.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

  await button(owner, "Allow for 90 days").tap();
  await button(owner.getByRole("dialog"), "Allow").tap();
  await shows(member, /Allowed without asking Heater The assistant need not ask until .* Allowed by Anna/i);
  expect(await button(member, "End this allowance").count()).toBe(0);
  expect((await ask(true)).outcome).toBe("executed");

  await button(owner, "End this allowance").tap();
  await button(owner.getByRole("dialog"), "End it").tap();
  await member.getByRole("article", { name: "Heater" }).waitFor({ state: "detached" });
  expect((await ask(false)).outcome).toBe("proposed");
});

test("the weekly report shows this week and the last", async () => {
  const home = await appHome({ startMs: Date.parse("2031-01-14T12:00:00+01:00") });
  await home.daemon.core.bind(BUILT_IN_AGENT).submit(plug("heater", true));
  const phone = await home.phone("Ben", "viewer");
  await phone.setViewportSize({ width: 360, height: 740 });
  await goTo(phone, "Agents");
  await shows(phone, /This week .*Done 1 change, 1 without asking Most often Heater \(1\) Asked Nothing/);
  await button(phone, "Show last week").tap();
  await shows(phone, /Last week .*Done Nothing/);
});
