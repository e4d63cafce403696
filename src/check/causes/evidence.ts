import type { Json } from "../../json/json.js";
import { valueAt } from "../../json/pointer.js";
import type { FieldDifference, Mismatch, ViewPair } from "../../model/finding.js";

/** Answers with its evidence in a line, or with nothing. */
export type Detector = (mismatch: Mismatch) => string | undefined;

/** A hint that leaves some difference unexplained is a guess, so all must be explained. Gives the first's evidence. */
export function explainAll(
  differences: readonly FieldDifference[],
  explain: (difference: FieldDifference) => string | undefined,
): string | undefined {
  const lines = differences.map(explain);
  return lines.includes(undefined) ? undefined : lines[0];
}

/** A field's values in another pair of views, where both are numbers. */
export function numbersAt(views: ViewPair | undefined, path: readonly string[]): [number, number] | undefined {
  return numbers({ expected: valueAt(views?.expected, path), actual: valueAt(views?.actual, path) });
}

export function numbers({ expected, actual }: ViewPair): [number, number] | undefined {
  return typeof expected === "number" && typeof actual === "number" ? [expected, actual] : undefined;
}

function integer(value: Json | undefined): bigint | undefined {
  if (typeof value === "string") return /^-?\d{1,40}$/.test(value) ? BigInt(value) : undefined;
  return typeof value === "number" && Number.isSafeInteger(value) ? BigInt(value) : undefined;
}

/** Both sides as exact integers. 64-bit ones travel as strings. */
export function integers({ expected, actual }: FieldDifference): [bigint, bigint] | undefined {
  const [a, b] = [integer(expected), integer(actual)];
  return a === undefined || b === undefined || a === b ? undefined : [a, b];
}

export function relativeGap(a: number, b: number): number {
  return Math.abs(a - b) / Math.max(Math.abs(a), Math.abs(b));
}

export function significantDigits(value: number): number {
  return value.toExponential().replace(/e.*|\D/g, "").length;
}
