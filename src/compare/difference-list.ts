import { canonicalJson } from "../json/canonical-json.js";
import type { Json } from "../json/json.js";
import { toPointer } from "../json/pointer.js";
import type { Difference } from "../model/difference.js";
import type { FieldDifference } from "../model/finding.js";
import { diffValues } from "./diff-values.js";
import { byPattern } from "./fold-paths.js";

const MAX_REPORTED = 20;
/** The cause detectors read more than is reported. */
const MAX_KEPT = 1000;
const MAX_VALUE_LENGTH = 2000;
/** Long texts are compared this many characters at a time. */
const BLOCK = 4096;

/** Both texts cut to `length` around the place where they part. */
export function excerpts(a: string, b: string, length: number): [string, string] {
  let common = 0;
  while (common < a.length && a.slice(common, common + BLOCK) === b.slice(common, common + BLOCK)) common += BLOCK;
  common = Math.min(common, a.length);
  while (common < a.length && a[common] === b[common]) common++;
  const from = common < length * 0.7 ? 0 : common - Math.floor(length / 3);
  const cut = (text: string): string =>
    `${from > 0 ? "…" : ""}${text.slice(from, from + length)}${text.length > from + length ? "…" : ""}`;
  // A slice would keep the whole of a long text alive.
  return structuredClone([cut(a), cut(b)]);
}

function textOf(value: Json | undefined): string {
  if (value === undefined) return "";
  return typeof value === "string" ? value : canonicalJson(value);
}

export function reportedDifference(prefix: readonly string[], { path, expected, actual }: FieldDifference): Difference {
  const texts = [textOf(expected), textOf(actual)] as const;
  const clipped = texts.some((text) => text.length > MAX_VALUE_LENGTH);
  const shown = clipped ? excerpts(...texts, MAX_VALUE_LENGTH) : [expected, actual];
  return {
    path: toPointer([...prefix, ...path]),
    ...(expected !== undefined && { expected: shown[0] }),
    ...(actual !== undefined && { actual: shown[1] }),
    ...(clipped && { clipped }),
  };
}

/** Counts every difference, and keeps the first ones. */
export class DifferenceList {
  readonly kept: FieldDifference[] = [];
  total = 0;

  static between(expected: Json | undefined, actual: Json | undefined): DifferenceList {
    const list = new DifferenceList();
    diffValues(expected, actual, (difference) => list.add(difference));
    return list;
  }

  add(difference: FieldDifference): void {
    if (this.total++ < MAX_KEPT) this.kept.push(difference);
  }

  /** The members of a finding, with paths that start at `prefix`. */
  report(prefix: readonly string[]): { differences: Difference[]; omitted?: number } {
    // Where not all can be listed, each pattern has its first.
    const firsts = [...byPattern(this.kept, ({ path }) => [...prefix, ...path]).values()].map(([first]) => first);
    const listed = new Set([...new Set([...firsts, ...this.kept])].slice(0, MAX_REPORTED));
    const differences = this.kept
      .filter((one) => listed.has(one))
      .map((difference) => reportedDifference(prefix, difference));
    return { differences, omitted: this.total - differences.length || undefined };
  }
}
