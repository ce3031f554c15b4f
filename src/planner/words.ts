import { formatLocalTime } from "../model/local-time.js";
import type { PeopleWords } from "../model/words/people.js";

/** How the planner writes amounts and times. Its sentences are stored, so none of them says "tomorrow". */
export class Words {
  constructor(
    readonly people: PeopleWords,
    private readonly timeZone: string,
  ) {}

  amount(value: number): string {
    return this.people.money(value);
  }

  /** To a tenth of a cent, since neighbouring slots often differ by less than one. */
  price(perKwh: number): string {
    return `${this.people.money(perKwh, undefined, 3)} a kWh`;
  }

  /** The price that stands for several, which says so if they differ. */
  meanPrice(perKwh: number, prices: readonly number[]): string {
    const varies = new Set(prices.map((price) => this.price(price))).size > 1;
    return `${varies ? "an average of " : ""}${this.price(perKwh)}`;
  }

  /** `2027-01-14 17:00`, as a request may write it. */
  moment(timeMs: number): string {
    return formatLocalTime(timeMs, this.timeZone);
  }

  /** `17:00 on Thu 14 Jan` */
  deadline(timeMs: number): string {
    return `${this.people.format(timeMs, "clock")} on ${this.people.format(timeMs, "day")}`;
  }

  /** `17:00` or `Fri 07:00`, as seen from a time at most two days earlier. */
  later(timeMs: number, fromMs: number): string {
    const [day, clock] = [this.people.format(timeMs, "weekday"), this.people.format(timeMs, "clock")];
    return day === this.people.format(fromMs, "weekday") ? clock : `${day} ${clock}`;
  }
}
