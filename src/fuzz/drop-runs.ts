/** A list that is being made shorter. Keeping a candidate may shorten it by more than was offered. */
export interface Shortening<T> {
  items(): readonly T[];
  offer(candidate: T[]): Promise<boolean>;
  /** How many items at its end are dropped only one at a time. */
  spared?: number;
}

/** Offers the list without each run of `size` items, from its end. */
export async function dropRunsOf<T>(size: number, { items, offer, spared = 0 }: Shortening<T>): Promise<void> {
  for (let end = items().length - (size > 1 ? spared : 0); end > 0; end = Math.min(end - size, items().length)) {
    const from = Math.max(0, end - size);
    await offer(items().toSpliced(from, end - from));
  }
}

/** Delta debugging: drops runs of half the list, then of a quarter, and so on down to single items. */
export async function dropRuns<T>(list: Shortening<T>): Promise<void> {
  for (let size = list.items().length >> 1; size >= 1; size = Math.min(size, list.items().length) >> 1)
    await dropRunsOf(size, list);
}
