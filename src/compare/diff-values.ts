import { diffArrays } from "diff";
import { canonicalJson } from "../json/canonical-json.js";
import { child, equalJson, isObject, type Json } from "../json/json.js";
import type { FieldDifference } from "../model/finding.js";

/** Past this many insertions and removals, two arrays are compared item by item. */
const MAX_EDITS = 200;

/** A stretch of `removed` expected items that stands where `added` actual items do. */
interface Hunk {
  expectedAt: number;
  actualAt: number;
  removed: number;
  added: number;
}

/** Whether the items of the two arrays at `path` may be paired other than by index. */
export type MayShift = (path: readonly string[], sameLength: boolean) => boolean;

function align(expected: Json[], actual: Json[], mayShift: boolean): Hunk[] {
  const sameLength = expected.length === actual.length;
  const itemByItem = [{ expectedAt: 0, actualAt: 0, removed: expected.length, added: actual.length }];
  if (!mayShift) return itemByItem;
  let maxEditLength = MAX_EDITS;
  if (sameLength) {
    // Numbers, and items that repeat, line up with their neighbours by chance.
    const texts = expected.some((item) => typeof item === "number") ? [] : expected.map(canonicalJson);
    if (expected.length < 3 || new Set(texts).size < expected.length) return itemByItem;
    // A shift is only believed when it explains the arrays in fewer edits than changed items do.
    const changed = expected.reduce<number>((sum, item, i) => sum + Number(!equalJson(item, actual[i])), 0);
    if (changed < 3) return itemByItem;
    maxEditLength = Math.min(MAX_EDITS, changed - 1);
  }
  const edits = diffArrays(expected.map(canonicalJson), actual.map(canonicalJson), { maxEditLength });
  if (!edits) return itemByItem;
  let hunk: Hunk = { expectedAt: 0, actualAt: 0, removed: 0, added: 0 };
  const hunks = [hunk];
  for (const edit of edits) {
    if (edit.removed) hunk.removed += edit.count;
    else if (edit.added) hunk.added += edit.count;
    else {
      const expectedAt = hunk.expectedAt + hunk.removed + edit.count;
      hunk = { expectedAt, actualAt: hunk.actualAt + hunk.added + edit.count, removed: 0, added: 0 };
      hunks.push(hunk);
    }
  }
  return hunks;
}

/** Visits every field that differs, with keys in canonical order. An inserted or removed array item is one difference. */
export function diffValues(
  expectedRoot: Json | undefined,
  actualRoot: Json | undefined,
  visit: (difference: FieldDifference) => void,
  mayShift: MayShift = () => true,
): void {
  const path: string[] = [];
  const descend = (step: string | number, expected: Json | undefined, actual: Json | undefined): void => {
    if (expected === actual) return;
    path.push(String(step));
    walk(expected, actual);
    path.pop();
  };
  const walk = (expected: Json | undefined, actual: Json | undefined): void => {
    if (isObject(expected) && isObject(actual)) {
      const keys = new Set([...Object.keys(expected), ...Object.keys(actual)]);
      for (const key of [...keys].sort()) descend(key, child(expected, key), child(actual, key));
    } else if (Array.isArray(expected) && Array.isArray(actual)) {
      const hunks = align(expected, actual, mayShift(path, expected.length === actual.length));
      for (const { expectedAt, actualAt, removed, added } of hunks) {
        for (let i = 0; i < removed; i++) {
          descend(expectedAt + i, expected[expectedAt + i], i < added ? actual[actualAt + i] : undefined);
        }
        for (let i = removed; i < added; i++) descend(actualAt + i, undefined, actual[actualAt + i]);
      }
    } else if (expected !== actual) visit({ path: [...path], expected, actual });
  };
  walk(expectedRoot, actualRoot);
}
