import fc from "fast-check";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { digestOfText } from "../json/node-digest.js";

/** A random stream that depends on its name alone, so that each run of a campaign is the same wherever it is made. */
export class Dice {
  readonly #random: fc.Random;

  constructor(...name: (string | number)[]) {
    const generator = xoroshiro128plus(Number.parseInt(digestOfText(name.join()).slice(0, 8), 16) | 0);
    // Its first numbers follow the seed closely.
    generator.jump();
    this.#random = new fc.Random(generator);
  }

  /** Both ends included. */
  between(low: number, high: number): number {
    return this.#random.nextInt(low, high);
  }

  chance(probability: number): boolean {
    return this.#random.nextDouble() < probability;
  }

  pick<T>(items: readonly T[]): T | undefined {
    return items.length > 0 ? items[this.between(0, items.length - 1)] : undefined;
  }

  weighted<T>(items: readonly T[], weight: (item: T) => number): T | undefined {
    let left = this.#random.nextDouble() * items.reduce((sum, item) => sum + weight(item), 0);
    return items.find((item) => {
      left -= weight(item);
      return left < 0;
    });
  }

  /** From 1 to `most`, as often in the ones as in the tens or the hundreds. */
  scale(most: number): number {
    return Math.floor((most + 1) ** this.#random.nextDouble());
  }

  draw<T>(arbitrary: fc.Arbitrary<T>): T {
    return arbitrary.generate(this.#random, undefined).value;
  }
}
