import type { Json } from "../json/json.js";
import { equalJson } from "../json/json.js";
import type { Tolerance } from "../model/channel-rules.js";
import type { FieldDifference } from "../model/finding.js";
import type { PathPattern } from "../model/path-pattern.js";
import type { KnownEntry } from "../model/report.js";
import { diffValues, type MayShift } from "./diff-values.js";
import { DifferenceList } from "./difference-list.js";

export interface KnownPath {
  entry: KnownEntry;
  /** Starts with the channel. */
  pattern: PathPattern;
}

/** What may differ without failing. */
export interface Allowances {
  tolerances(channel: string): readonly Tolerance[];
  knownPaths: readonly KnownPath[];
}

export const NO_ALLOWANCES: Allowances = { tolerances: () => [], knownPaths: [] };

export interface ViewComparison {
  unexcused: DifferenceList;
  known: DifferenceList;
  /** The entries of known.json that matched. */
  entries: Set<KnownEntry>;
  tolerated: number;
}

function isWithin({ path, expected, actual }: FieldDifference, tolerance: Tolerance): boolean {
  if (typeof expected !== "number" || typeof actual !== "number" || !tolerance.path.covers(path)) return false;
  const relative = (tolerance.relative ?? 0) * Math.max(Math.abs(expected), Math.abs(actual));
  return Math.abs(expected - actual) <= Math.max(relative, tolerance.absolute ?? 0);
}

/** An entry that names values excuses only those. One that names a single side's says that the other lacks the field. */
function hasValuesOf(entry: KnownEntry, difference: FieldDifference): boolean {
  if (entry.expected === undefined && entry.actual === undefined) return true;
  return (["expected", "actual"] as const).every((side) => {
    const [named, seen] = [entry[side], difference[side]];
    return named === undefined || seen === undefined ? named === seen : equalJson(named, seen);
  });
}

/** Sorts every difference between two views into tolerated, known and unexcused. */
export function compareView(
  channel: string,
  expected: Json | undefined,
  actual: Json | undefined,
  allowances: Allowances,
): ViewComparison {
  const tolerances = allowances.tolerances(channel);
  const [unexcused, known] = [new DifferenceList(), new DifferenceList()];
  const result: ViewComparison = { unexcused, known, entries: new Set(), tolerated: 0 };
  const sort = (difference: FieldDifference): void => {
    if (tolerances.some((tolerance) => isWithin(difference, tolerance))) {
      result.tolerated++;
      return;
    }
    const excuses = allowances.knownPaths.filter(
      ({ pattern, entry }) => pattern.covers([channel, ...difference.path]) && hasValuesOf(entry, difference),
    );
    for (const { entry } of excuses) result.entries.add(entry);
    (excuses.length > 0 ? known : unexcused).add(difference);
  };
  // A tolerance and a known path speak of the item at an index, so what they reach is paired by index.
  const mayShift: MayShift = (path, sameLength) =>
    !(sameLength && tolerances.length > 0) &&
    allowances.knownPaths.every(
      ({ pattern }) => pattern.covers([channel, ...path]) || !pattern.reaches([channel, ...path]),
    );
  diffValues(expected, actual, sort, mayShift);
  return result;
}
