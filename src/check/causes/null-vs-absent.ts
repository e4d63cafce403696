import { isObject } from "../../json/json.js";
import { valueAt } from "../../json/pointer.js";
import { type Detector, explainAll } from "./evidence.js";

export const nullVsAbsent: Detector = (mismatch) =>
  explainAll(mismatch.differences, ({ path, expected, actual }) => {
    if (path.length === 0 || !isObject(valueAt(mismatch.expected, path.slice(0, -1)))) return undefined;
    if (expected === null && actual === undefined)
      return `the actual side leaves out "${path.at(-1)}" where it should be null`;
    if (expected === undefined && actual === null)
      return `the actual side has null where "${path.at(-1)}" should be left out`;
    return undefined;
  });
