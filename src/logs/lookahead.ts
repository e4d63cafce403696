/** The items of a stream of batches, with some of those to come in view. Only `fill` waits, so that a row costs no promise. */
export class Lookahead<Item> {
  /** Set once all that is left is in view. */
  isWhole = false;
  readonly #batches: AsyncIterator<Item[]>;
  readonly #reach: number;
  readonly #maxBatches: number;
  #items: Item[] = [];
  #next = 0;
  #refillAt = 0;

  /** It keeps `reach` items in view, unless that takes more than `maxBatches`. */
  constructor(batches: AsyncIterator<Item[]>, reach = 1, maxBatches = 8) {
    this.#batches = batches;
    this.#reach = reach;
    this.#maxBatches = maxBatches;
  }

  get needsFilling(): boolean {
    return this.#next >= this.#refillAt && !this.isWhole;
  }

  /** How many are in view. */
  get size(): number {
    return this.#items.length - this.#next;
  }

  async fill(): Promise<void> {
    if (!this.needsFilling) return;
    this.#items = this.#items.slice(this.#next);
    this.#next = 0;
    for (let read = 0; this.size <= 2 * this.#reach && (read < this.#maxBatches || this.size < 2); read++) {
      const { done, value } = await this.#batches.next();
      this.isWhole = done === true;
      if (done) return;
      this.#items = this.#items.concat(value);
    }
    this.#refillAt = Math.max(1, this.size - Math.min(this.#reach, this.size >> 2));
  }

  at(ahead: number): Item | undefined {
    return this.#items[this.#next + ahead];
  }

  take(): Item | undefined {
    return this.#items[this.#next++];
  }

  async close(): Promise<void> {
    await this.#batches.return?.(undefined);
  }
}
