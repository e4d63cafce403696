export const DEFAULT_SECONDS = 30;

/** Shares out the self-test's time. What one part leaves over goes to those after it. */
export class Budget {
  readonly #end: number;
  #shares: number;

  constructor(seconds: number, shares: number) {
    this.#end = performance.now() + seconds * 1000;
    this.#shares = shares;
  }

  /** The time by which a part that starts now should be done. */
  deadline(shares = 1): number {
    const now = performance.now();
    const deadline = now + (Math.max(0, this.#end - now) * shares) / this.#shares;
    this.#shares -= shares;
    return deadline;
  }
}
