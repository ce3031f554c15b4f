import { formatLocalTime, inZone } from "../model/local-time.js";

/** How the planner writes amounts and times, for people and for the agent. */
export class Words {
  constructor(
    private readonly currency: string,
    private readonly timeZone: string,
    readonly device: (id: string) => string,
  ) {}

  amount(value: number): string {
    return `${value.toFixed(2).replace(/^-(0\.00)$/, "$1")} ${this.currency}`;
  }

  /** To a tenth of a cent, since neighbouring slots often differ by less than one. */
  price(perKwh: number): string {
    return `${perKwh.toFixed(3).replace(/0$/, "")} ${this.currency} a kWh`;
  }

  moment(timeMs: number): string {
    return formatLocalTime(timeMs, this.timeZone);
  }

  /** `17:00`, as seen from a time at most two days earlier. */
  later(timeMs: number, fromMs: number): string {
    const dateOf = (atMs: number): string => inZone(atMs, this.timeZone).toPlainDate().toString();
    return dateOf(timeMs) === dateOf(fromMs) ? this.moment(timeMs).slice(-5) : this.moment(timeMs);
  }
}
