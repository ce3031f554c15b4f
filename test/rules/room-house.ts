import { expect } from "vitest";
import { wirePlanner } from "../../src/wiring/planner.js";
import { type RulesService, wireRules } from "../../src/wiring/rules.js";
import { RoomHouse, type RoomOptions } from "../climate/support.js";

/** A house with rooms and the real rule engine. Its variables `guests` and `party` are false. */
export async function ruledRooms(rules: unknown, options: RoomOptions = {}) {
  const wired = {} as { rules: RulesService };
  const house: RoomHouse = new RoomHouse({
    ...options,
    rules,
    config: { variables: { guests: { initial: false }, party: { initial: false } }, ...options.config },
    async wire(core, files) {
      const [planner, agent] = [await wirePlanner(core), () => expect.unreachable()];
      wired.rules = wireRules(core, files.rules, { planner, climate: house.climate, agent });
      return [wired.rules];
    },
  });
  await house.start();
  return Object.assign(house, {
    book: () => wired.rules.ruleBook,
    /** Sets a variable as another rule would, so that no person is behind what follows. */
    flag: (device: string, value: boolean) =>
      house.ask({ action: "variable.set", device, params: { value } }, house.rule("flags")),
    /** A rule's requests, oldest first. */
    asksOf: (rule: string) =>
      house.view
        .activity({ limit: 1000 })
        .filter(({ source }) => source.name === rule)
        .reverse(),
  });
}
