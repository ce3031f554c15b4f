import type { RunningBroker } from "../../connectors/embedded-broker/broker.js";
import { canonicalJson } from "../model/json.js";
import type { Log } from "../model/log.js";
import { commandTopicTest } from "./connectors.js";
import type { Settings } from "./settings.js";

/** The embedded broker, if the config has one. It outlasts a reload, and with it its clients and retained messages. */
export class HomeBroker {
  private running?: RunningBroker & { settings: string };
  private isCommandTopic: (topic: string) => boolean = () => false;

  constructor(private readonly log: Log) {}

  /** Starts, keeps, replaces or stops the broker. Mappings are read in `mappingsFrom`. */
  async follow(settings: Settings, mappingsFrom: string): Promise<void> {
    const { mqtt } = settings;
    if (!mqtt || !("embedded" in mqtt)) return this.stop();
    this.isCommandTopic = commandTopicTest(settings, mappingsFrom);
    if (this.running?.settings === canonicalJson(mqtt)) return;
    await this.stop();
    const { startBroker } = await import("../../connectors/embedded-broker/broker.js");
    const broker = await startBroker(mqtt, (topic) => this.isCommandTopic(topic), this.log);
    this.running = { ...broker, settings: canonicalJson(mqtt) };
  }

  async stop(): Promise<void> {
    const { running } = this;
    this.running = undefined;
    await running?.stop();
  }
}
