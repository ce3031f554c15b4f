import type { Log } from "../src/model/log.js";

/** Logs a loss once and the return once, however many tries fail in between. */
export class Outage {
  private lasting = false;

  constructor(
    private readonly log: Log,
    private readonly subject: string,
  ) {}

  /** Such as `Home Assistant is away`, for as long as that lasts. */
  get loss(): string | undefined {
    return this.lasting ? `${this.subject} is away` : undefined;
  }

  begin(why: string): void {
    if (!this.lasting) this.log.warn(`${this.subject} is away: ${why}.`);
    this.lasting = true;
  }

  end(): void {
    if (this.lasting) this.log.info(`${this.subject} is back.`);
    this.lasting = false;
  }
}
