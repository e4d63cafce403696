export interface ParallelHooks<R> {
  /** Called for each result in the order of the items, whichever finished first. */
  each?: (result: R) => void;
  /** Results after the first for which this holds are dropped, so that they do not depend on `jobs`. */
  stopAt?: (result: R) => boolean;
}

/** Maps items with at most `jobs` at work. The first error is thrown at once; the caller ends what still runs. */
export async function inParallel<T, R>(
  items: readonly T[],
  jobs: number,
  work: (item: T) => Promise<R>,
  { each, stopAt }: ParallelHooks<R> = {},
): Promise<R[]> {
  const finished = new Map<number, R>();
  const results: R[] = [];
  let started = 0;
  let end = items.length;
  const worker = async (): Promise<void> => {
    while (started < end) {
      const index = started++;
      const result = await work(items[index] as T);
      finished.set(index, result);
      if (stopAt?.(result)) end = Math.min(end, index + 1);
      while (results.length < end && finished.has(results.length)) {
        const ready = finished.get(results.length) as R;
        results.push(ready);
        each?.(ready);
      }
    }
  };
  await Promise.all(Array.from({ length: Math.min(jobs, items.length) }, worker));
  return results;
}
