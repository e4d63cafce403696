import { child, type Json } from "../json/json.js";
import { fromPointer, toPointer } from "../json/pointer.js";
import type { FoldedPath } from "../model/evidence.js";
import type { Mismatch } from "../model/finding.js";
import { indexBy } from "../model/index-by.js";

/** Indices, coordinates such as `30,1`, and ids of hex digits are data, and no field's name. */
const DATA_KEY = /^(?=.*\d)([^\p{L}]+|\d+x\d+|[\da-f-]{8,})$/iu;
/** So many keys with the same fields below them are data too. */
const LIKE_KEYS = 3;

/** Each path as a pattern, with `*` for its steps that are data. */
export function foldPaths(paths: readonly (readonly string[])[]): string[][] {
  const folded = paths.map((path) => path.map((step) => (DATA_KEY.test(step) ? "*" : step)));
  const longest = folded.reduce((most, path) => Math.max(most, path.length), 0);
  for (let depth = 1; depth < longest - 1; depth++) {
    const alike = indexBy(
      folded.filter((one) => depth < one.length - 1 && one[depth + 1] !== "*"),
      (path) => [toPointer(path.with(depth, "*"))],
    );
    for (const group of alike.values())
      if (new Set(group.map((path) => path[depth])).size >= LIKE_KEYS) for (const path of group) path[depth] = "*";
  }
  return folded;
}

/** The items by the pointer of their pattern, in the order of each pattern's first item. */
export function byPattern<T>(items: readonly T[], pathOf: (item: T) => readonly string[]): Map<string, T[]> {
  const patterns = foldPaths(items.map(pathOf));
  return indexBy(items, (_, index) => [toPointer(patterns[index] as string[])]);
}

/** The values that a folded path stands for. */
export function valuesMatching(root: Json | undefined, pattern: readonly string[]): Json[] {
  const below = (value: Json, step: string): Json[] => {
    if (step === "*") return typeof value === "object" && value !== null ? Object.values(value) : [];
    const member = child(value, step);
    return member === undefined ? [] : [member];
  };
  return pattern.reduce<Json[]>(
    (values, step) => values.flatMap((value) => below(value, step)),
    root === undefined ? [] : [root],
  );
}

/** A channel's differences by pattern, or nothing where no two are alike. */
export function foldedDifferences(
  channel: string,
  { differences, expected, actual }: Mismatch,
): FoldedPath[] | undefined {
  const groups = byPattern(differences, ({ path }) => [channel, ...path]);
  if (groups.size === differences.length) return undefined;
  return [...groups].slice(0, 20).map(([path, { length }]) => {
    const sizes = [expected, actual].map((view) => valuesMatching(view, fromPointer(path).slice(1)).length);
    return { path, count: length, of: Math.max(length, ...sizes) };
  });
}
