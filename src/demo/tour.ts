import { type ActionRequest, type Result, result } from "../model/action.js";

/** Someone with a token, who speaks to the daemon over HTTP as any program would. */
class Visitor {
  constructor(
    private readonly url: string,
    private readonly token: string,
  ) {}

  async call(method: string, path: string, body: object = {}): Promise<unknown> {
    const headers = { authorization: `Bearer ${this.token}`, "content-type": "application/json" };
    const response = await fetch(`${this.url}/v1${path}`, { method, headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${method} ${path} gave ${response.status}: ${await response.text()}`);
    return response.json();
  }

  async post(path: string, body?: object): Promise<Result> {
    return result.parse(await this.call("POST", path, body));
  }

  ask(action: string, device: string | undefined, params: ActionRequest["params"]): Promise<Result> {
    return this.post("/actions", { action, device, params });
  }

  warm(device: string, setpoint: number): Promise<Result> {
    return this.ask("room.set", device, { setpoint });
  }
}

/** Sends real requests that meet the door's checks in their order, and prints what the door answers. */
export async function tour(
  url: string,
  tokens: Record<"owner" | "agent" | "rogue", string>,
  print: (line: string) => void,
): Promise<void> {
  const owner = new Visitor(url, tokens.owner);
  const agent = new Visitor(url, tokens.agent);
  const rogue = new Visitor(url, tokens.rogue);
  const stop = (title: string): void => print(`\n${title}`);
  const show = async (story: string, answer: Promise<Result>): Promise<Result> => {
    const { outcome, reason, detail } = await answer;
    print(`  ${story}\n    → ${outcome} (${reason}): ${detail}`);
    return answer;
  };

  print("An owner and two agents ask the door for things. Each answer is the door's own.");
  stop("1. Kill switch");
  await owner.call("PUT", "/kill-switch", { engaged: true });
  await show("The owner engages the switch. An agent asks for 21 °C.", agent.warm("living_room", 21));
  await owner.call("PUT", "/kill-switch", { engaged: false });

  stop("2. Policy");
  await show(
    "With the switch released, it asks for an unlisted action.",
    agent.ask("garage.open", undefined, {}),
  );

  stop("3. Reversibility");
  await show(
    "It sets a mode that the valve has never reported.",
    agent.ask("thermostat.set", "bathroom_valve", { mode: "auto" }),
  );

  stop("4. Trust");
  for (const setpoint of [30, 31, 32]) await rogue.warm("bedroom", setpoint);
  await show("A second agent is denied 30, 31 and 32 °C, then asks for 19.", rogue.warm("bedroom", 19));

  stop("5. Bounds");
  await show("The first agent asks for 28 °C in the nursery.", agent.warm("nursery", 28));

  stop("6. Hold");
  await show("The owner sets the bedroom to 17 °C.", owner.warm("bedroom", 17));
  await show("The agent asks for 20 °C there.", agent.warm("bedroom", 20));

  stop("7. Tier");
  const card = await show(
    "It asks to switch the freezer off.",
    agent.ask("plug.set", "freezer", { on: false }),
  );
  await show("The owner rejects that.", owner.post(`/approvals/${card.approval_id}/reject`));

  stop("8. Dry run");
  await show(
    "It closes the blinds, an action that is new here.",
    agent.ask("cover.set", "blinds", { position: 0 }),
  );

  stop("9. Caps");
  for (const on of [true, false]) await agent.ask("plug.set", "fan", { on });
  const third = await show(
    "It switches the fan a third time in an hour.",
    agent.ask("plug.set", "fan", { on: true }),
  );
  await show("The owner approves.", owner.post(`/approvals/${third.approval_id}/approve`));

  stop("10. Intent, and undo");
  const change = await show("It asks for 22 °C in the living room.", agent.warm("living_room", 22));
  await show("The owner takes that back.", owner.post(`/actions/${change.id}/undo`));
}
