import { createHash } from "node:crypto";

/** Random choices that depend on the seed alone. */
export class Dice {
  private thrown = 0;

  constructor(private readonly seed: string) {}

  /** From 0 to just under 1. */
  fraction(): number {
    const digest = createHash("sha256")
      .update(`${this.seed} ${String(this.thrown++)}`)
      .digest();
    return digest.readUInt32BE() / 2 ** 32;
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  /** Both ends are included. */
  between(least: number, most: number): number {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  pick<Item>(items: readonly Item[]): Item {
    const item = items[this.between(0, items.length - 1)];
    if (item === undefined) throw new Error("there is nothing to pick from");
    return item;
  }

  /** Up to `count` different items. */
  several<Item>(items: readonly Item[], count: number): Item[] {
    const ranked = items.map((item) => ({ item, rank: this.fraction() })).sort((a, b) => a.rank - b.rank);
    return ranked.slice(0, count).map(({ item }) => item);
  }
}
