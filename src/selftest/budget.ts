/** Shares out the seconds of `--time`. What one part leaves over goes to those after it. */
export class Budget {
  readonly #end: number;
  #shares: number;

  /** With no `seconds` there is no deadline, so that a busy machine does the same work as an idle one. */
  constructor(seconds: number | undefined, shares: number) {
    this.#end = performance.now() + (seconds ?? Number.POSITIVE_INFINITY) * 1000;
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
