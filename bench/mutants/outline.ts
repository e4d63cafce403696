import { readSource } from "../../src/source/source-file.js";
import { reader } from "./reader.js";

/** Lines count from 1, and `last` is included. */
export interface Range {
  first: number;
  last: number;
}

/** The functions and the top-level statements of a file. */
export function outline(file: string, source: string): Range[] {
  const lines = [...readSource(reader, file, source).lines.values()];
  const tops = lines.filter(({ parent }) => !parent).map(({ number }) => number);
  return [
    ...lines.flatMap(({ span }) => (span ? { first: span[0], last: span[1] } : [])),
    ...tops.map((first, i) => ({ first, last: (tops[i + 1] ?? source.split("\n").length + 1) - 1 })),
  ];
}

export function holds({ first, last }: Range, line: number): boolean {
  return first <= line && line <= last;
}

/** The innermost range that holds a line, or else the line alone. */
export function enclosing(ranges: Range[], line: number): Range {
  const around = ranges.filter((range) => holds(range, line)).sort((a, b) => a.last - a.first - (b.last - b.first));
  return around[0] ?? { first: line, last: line };
}
