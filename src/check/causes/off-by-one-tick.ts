import { equalJson, isObject } from "../../json/json.js";
import { toPointer, valueAt } from "../../json/pointer.js";
import type { FieldDifference, Mismatch, ViewPair } from "../../model/finding.js";
import type { Detector } from "./evidence.js";

/** A field that is never updated also holds its last value, so the lag must hold for three ticks running. */
function laggingValues({
  differences,
  expected,
  actual,
  earlier,
  before,
  following = [],
}: Mismatch): string | undefined {
  if (!before || following.length < 2) return undefined;
  // A counter that ran in step and now slips by one has missed a count, or made one too many. It is not late.
  const wasRunning = ({ path }: FieldDifference): boolean =>
    earlier !== undefined && !equalJson(valueAt(earlier.expected, path), valueAt(before.expected, path));
  if (differences.every(wasRunning)) return undefined;
  const ticks = [before, { expected, actual }, ...following];
  const lags = (late: keyof ViewPair, early: keyof ViewPair): boolean =>
    differences.every(({ path }) =>
      [1, 2, 3].every((i) => equalJson(valueAt(ticks[i]?.[late], path), valueAt(ticks[i - 1]?.[early], path))),
    );
  if (lags("actual", "expected")) return "the actual side has each of these values one tick later";
  return lags("expected", "actual") ? "the actual side has each of these values one tick earlier" : undefined;
}

/** A list that gains or loses a thing on one side now, and on the other at the next tick. The rest follows from that. */
function lateItem({ differences, before, following: [next] = [], ...views }: Mismatch): string | undefined {
  const item = differences.find(
    ({ expected, actual }) => (expected === undefined || actual === undefined) && isObject(expected ?? actual),
  );
  if (!item || !before || !next) return undefined;
  const list = item.path.slice(0, -1);
  const lengths = (role: keyof ViewPair): number[] =>
    [before, views, next]
      .map((pair) => valueAt(pair[role], list))
      .map((items) => (Array.isArray(items) ? items.length : Number.NaN));
  const lags = ([was, is, will]: number[], early: number[]): boolean =>
    was === early[0] && is === was && will !== is && will === early[1] && will === early[2];
  const [expected, actual] = [lengths("expected"), lengths("actual")];
  const when = lags(actual, expected) ? "later" : lags(expected, actual) && "earlier";
  const verb = (actual[2] as number) > (actual[0] as number) ? "adds to" : "removes from";
  return when ? `the actual side ${verb} ${toPointer(list) || "the view"} one tick ${when}` : undefined;
}

export const offByOneTick: Detector = (mismatch) => laggingValues(mismatch) ?? lateItem(mismatch);
