import { uniformFloat32 } from 'pure-rand/distribution/uniformFloat32';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { scramble } from '../../compare/row-hash.js';

/** Seeded choices, so that a search gives the same answer every time. */
export class Dice {
  readonly #generator;

  constructor(seed: number) {
    this.#generator = xoroshiro128plus(scramble(seed + 1));
  }

  chance(probability: number): boolean {
    return uniformFloat32(this.#generator) < probability;
  }

  below(limit: number): number {
    return Math.floor(uniformFloat32(this.#generator) * limit);
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)]!;
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const keyed = items.map((item) => ({ item, key: uniformFloat32(this.#generator) }));
    return keyed.sort((one, other) => one.key - other.key).map(({ item }) => item);
  }
}
