import { equalJson } from "../../json/json.js";
import { valueAt } from "../../json/pointer.js";
import type { ViewPair } from "../../model/finding.js";
import type { Detector } from "./evidence.js";

/** A field that is never updated also holds its last value, so the lag must hold for three ticks running. */
export const offByOneTick: Detector = ({ differences, expected, actual, around }) => {
  if (!around) return undefined;
  const ticks = [around[0], { expected, actual }, around[1], around[2]];
  const lags = (late: keyof ViewPair, early: keyof ViewPair): boolean =>
    differences.every(({ path }) =>
      [1, 2, 3].every((i) => equalJson(valueAt(ticks[i]?.[late], path), valueAt(ticks[i - 1]?.[early], path))),
    );
  if (lags("actual", "expected")) return "the port has each of these values one tick later";
  return lags("expected", "actual") ? "the port has each of these values one tick earlier" : undefined;
};
