import { existsSync, readFileSync } from "node:fs";
import type { Profiler } from "node:inspector";
import { isAbsolute } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { AnyMap, eachMapping, type SectionedSourceMapInput } from "@jridgewell/trace-mapping";
import { addCount, type Counts, fileCounts } from "./counts.js";

/** What Node writes into NODE_V8_COVERAGE. */
export interface V8Coverage {
  result: Profiler.ScriptCoverage[];
  "source-map-cache"?: Record<string, { lineLengths?: number[]; data: SectionedSourceMapInput | null }>;
}

/** A place in the script that ran, and the line of source that it stands for. */
interface Spot {
  offset: number;
  path: string;
  line: number;
  column: number;
}

function lineStarts(lengths: readonly number[]): number[] {
  let next = 0;
  return lengths.map((length) => {
    next += length + 1;
    return next - length - 1;
  });
}

const linesIn = (path: string): string[] => (existsSync(path) ? readFileSync(path, "utf8").split("\n") : []);

function spotsOf(url: string, cached: NonNullable<V8Coverage["source-map-cache"]>[string] | undefined): Spot[] {
  const spots: Spot[] = [];
  if (cached?.data && cached.lineLengths) {
    const starts = lineStarts(cached.lineLengths);
    const texts = new Map<string, string[]>();
    eachMapping(
      new AnyMap(cached.data, url),
      ({ source, generatedLine, generatedColumn, originalLine, originalColumn }) => {
        const offset = (starts[generatedLine - 1] ?? 0) + generatedColumn;
        if (!source?.startsWith("file:")) return;
        const [path, line, column] = [fileURLToPath(source), originalLine ?? 0, originalColumn ?? 0];
        if (!texts.has(path)) texts.set(path, linesIn(path));
        // The first brace of `} else if (…) {` belongs to the branch before.
        if (texts.get(path)?.[line - 1]?.[column] !== "}") spots.push({ offset, path, line, column });
      },
    );
    // A package may ship its source map and not the sources that it names.
    if ([...texts.values()].some((lines) => lines.length > 0)) return spots;
    spots.length = 0;
  }
  const path = fileURLToPath(url);
  const lines = linesIn(path);
  for (const [index, start] of lineStarts(lines.map(({ length }) => length)).entries()) {
    const text = lines[index] as string;
    // The end of a line is its last word, since a closing bracket may belong to the code around it.
    for (const column of /\w/.test(text) ? [text.search(/\w/), text.search(/\w\W*$/)] : [])
      spots.push({ offset: start + column, path, line: index + 1, column });
  }
  return spots;
}

function firstAtOrAfter(spots: readonly Spot[], offset: number): number {
  let [low, high] = [0, spots.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((spots[middle] as Spot).offset < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Reads V8's counts of ranges as counts of source lines, through source maps where there are any. */
export class V8Reader {
  readonly #spots = new Map<string, { all: Spot[]; ofLines: [first: number, last: number][] }>();

  #spotsOf(url: string, coverage: V8Coverage): { all: Spot[]; ofLines: [number, number][] } {
    const known = this.#spots.get(url);
    if (known) return known;
    const all = spotsOf(url, coverage["source-map-cache"]?.[url]).sort((a, b) => a.offset - b.offset);
    const ofLines = new Map<string, [number, number]>();
    for (const [index, { path, line, column }] of all.entries()) {
      const [first, last] = ofLines.get(`${line} ${path}`) ?? [index, index];
      const columnOf = (other: number): number => (all[other] as Spot).column;
      ofLines.set(`${line} ${path}`, [
        column < columnOf(first) ? index : first,
        column > columnOf(last) ? index : last,
      ]);
    }
    const spots = { all, ofLines: [...ofLines.values()] };
    this.#spots.set(url, spots);
    return spots;
  }

  add(counts: Counts, coverage: V8Coverage): void {
    for (const { url: name, functions } of coverage.result) {
      // Node 22 and 24 name a TypeScript file that is loaded by `require` by its path.
      const url = isAbsolute(name) ? pathToFileURL(name).href : name;
      if (!url.startsWith("file:")) continue;
      const { all, ofLines } = this.#spotsOf(url, coverage);
      const ran = new Float64Array(all.length);
      // Ranges nest, and the innermost one counts.
      const ranges = functions.flatMap((one) => one.ranges);
      for (const { startOffset, endOffset, count } of ranges.sort(
        (a, b) => a.startOffset - b.startOffset || b.endOffset - a.endOffset,
      ))
        ran.fill(count, firstAtOrAfter(all, startOffset), firstAtOrAfter(all, endOffset));
      for (const [first, last] of ofLines) {
        const { path, line } = all[first] as Spot;
        addCount(fileCounts(counts, path).lines, line, ran[first] as number);
        addCount(fileCounts(counts, path).ends, line, ran[last] as number);
      }
      for (const {
        functionName,
        ranges: [whole],
      } of functions) {
        const spot = whole && functionName && all[firstAtOrAfter(all, whole.startOffset)];
        if (spot && spot.offset < whole.endOffset)
          addCount(fileCounts(counts, spot.path).calls, spot.line, whole.count);
      }
    }
  }
}
