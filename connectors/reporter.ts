import type { Abilities, DeviceListener, Report } from "../src/model/connector.js";
import type { Log } from "../src/model/log.js";
import { Outage } from "./outage.js";

/** All that a driver has to say about its device, with each trouble logged once. */
export class Reporter {
  private readonly outage: Outage;
  private readonly warned = new Set<string>();

  constructor(
    readonly device: string,
    private readonly listener: DeviceListener,
    private readonly log: Log,
    private readonly failsSafe: boolean,
  ) {
    this.outage = new Outage(log, device);
  }

  report(report: Report): void {
    this.outage.end();
    this.listener.report(this.device, report);
  }

  reachable(): void {
    this.outage.end();
    this.listener.reachable(this.device);
  }

  restarted(): void {
    this.listener.report(this.device, { state: {}, restarted: true });
  }

  describe(abilities: Abilities): void {
    this.listener.describe(this.device, {
      ...abilities,
      failsSafe: this.failsSafe && abilities.failsSafe !== false,
    });
  }

  /** Give no reason where a whole link is gone: the link logs that once, for all its devices. */
  lost(why?: string): void {
    if (why) this.outage.begin(why);
    this.listener.lost(this.device);
  }

  /** The payload itself stays out of the log: it may be huge, or hold a secret. */
  unreadable(): void {
    this.warnOnce("sent something unreadable, which is ignored");
  }

  warnOnce(sentence: string): void {
    if (!this.warned.has(sentence)) this.log.warn(`${this.device} ${sentence}.`);
    this.warned.add(sentence);
  }
}
