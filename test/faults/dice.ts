import { createHash } from "node:crypto";

/** Random choices that a seed repeats. */
export class Dice {
  private thrown = 0;

  constructor(private readonly seed: number) {}

  /** From 0 up to, but not including, 1. */
  next() {
    return (
      createHash("sha256")
        .update(`${this.seed} ${this.thrown++}`)
        .digest()
        .readUInt32BE() /
      2 ** 32
    );
  }

  chance(probability: number) {
    return probability > 0 && this.next() < probability;
  }

  between(min: number, max: number) {
    return min + Math.floor(this.next() * (max - min + 1));
  }

  pick<Item>(items: readonly Item[]) {
    return items[this.between(0, items.length - 1)] as Item;
  }

  weighted<Item>(choices: readonly [weight: number, item: Item][]) {
    let left = this.next() * choices.reduce((sum, [weight]) => sum + weight, 0);
    for (const [weight, item] of choices) {
      left -= weight;
      if (left < 0) return item;
    }
    throw new Error("There is nothing to choose from.");
  }
}
