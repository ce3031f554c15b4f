import { conduct, fakeBroker } from "./network.js";

/** A plug as the firmware runs it: a plain POWER leaves timers running, and each end state has its own. */
export async function fakeTasmota({ hasTimer = true, device = {} } = {}) {
  const broker = await fakeBroker();
  const result = (answer: object) => broker.publish("stat/kettle/RESULT", answer);
  const peer = {
    ...conduct(),
    broker,
    drop: broker.drop,
    restore: broker.restore,
    config: {
      mqtt: broker.config,
      devices: { subject: { kind: "plug", connector: "tasmota", topic: "kettle", ...device } },
    },
    power: "OFF",
    /** More of its state, and what its sensors say. */
    outputs: {} as object,
    sensors: { ENERGY: { Power: 0, Total: 1.5 } } as object,
    shutterInvert: 0,
    /** Milliseconds, by the state that each ends in. */
    timers: {} as Record<string, number>,
    switchTo(power: string) {
      peer.power = power;
      result({ POWER: power });
      broker.publish("stat/kettle/POWER", power);
    },
    will: (word: string) => broker.publish("tele/kettle/LWT", word, true),
    babble: (text?: string) => text && broker.publish("tele/kettle/STATE", text),
  };

  broker.on("cmnd/kettle/+", (payload, topic) => {
    const name = topic.slice("cmnd/kettle/".length).toUpperCase();
    if (name === "STATE") return result({ Uptime: "0T01:00:00", POWER: peer.power, ...peer.outputs });
    if (name === "SHUTTERINVERT1" && payload === "") return result({ ShutterInvert1: peer.shutterInvert });
    if (name === "STATUS") return broker.publish("stat/kettle/STATUS10", { StatusSNS: peer.sensors });
    if (name.startsWith("TIMEDPOWER") && !hasTimer) return result({ Command: "Unknown" });
    if (name === "TIMEDPOWER" && payload === "") return result({ TimedPower: "Empty" });

    peer.commands.push(`${name} ${payload}`.trim());
    if (peer.behaviour === "hang") return;
    if (name === "TIMEDPOWER1" && payload === "") {
      peer.timers = {};
      return result({ TimedPower: "Done" });
    }
    const [timeMs, word = ""] = name === "POWER1" ? [undefined, payload] : payload.split(",");
    if (timeMs) peer.timers[word === "ON" ? "OFF" : "ON"] = Number(timeMs);
    peer.switchTo(peer.behaviour === "refuse" ? peer.power : word);
  });
  peer.will("Online");
  return peer;
}
