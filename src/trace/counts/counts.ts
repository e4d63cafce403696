/** How often the parts of one source file ran. */
export interface FileCounts {
  lines: Map<number, number>;
  /** The last part of a line, where the tool tells it from the first: the `return` of `if (done) return`. */
  ends: Map<number, number>;
  /** Functions, by their first line. */
  calls: Map<number, number>;
  /** Calls by `"<line> <callee>"`, where the tool counts them. */
  sites: Map<string, number>;
}

/** By the file's absolute path. */
export type Counts = Map<string, FileCounts>;

export function fileCounts(counts: Counts, path: string): FileCounts {
  const file = counts.get(path) ?? { lines: new Map(), ends: new Map(), calls: new Map(), sites: new Map() };
  counts.set(path, file);
  return file;
}

export function addCount<Key>(counts: Map<Key, number>, key: Key, amount: number): void {
  counts.set(key, Math.max(0, (counts.get(key) ?? 0) + amount));
}

function addAll(total: Counts, counts: Counts, sign: number): void {
  for (const [path, file] of counts) {
    const into = fileCounts(total, path);
    for (const part of ["lines", "ends", "calls", "sites"] as const)
      for (const [key, amount] of file[part]) addCount<number | string>(into[part], key, sign * amount);
  }
}

export function sumOfCounts(all: readonly Counts[]): Counts {
  const total: Counts = new Map();
  for (const counts of all) addAll(total, counts, 1);
  return total;
}

/** What ran in `longer` beyond what ran in `shorter`. */
export function countsBeyond(longer: Counts, shorter: Counts): Counts {
  const rest = sumOfCounts([longer]);
  addAll(rest, shorter, -1);
  return rest;
}
