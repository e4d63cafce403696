import { child, isObject, type Json } from "../../json/json.js";
import { valueAt } from "../../json/pointer.js";
import { type Detector, explainAll } from "./evidence.js";

const withoutStyle = (key: string): string => key.replace(/[-_ ]/g, "").toLowerCase();

/** The key that only `other` has, and that is `key` in another style. */
function restyled(key: string, own: Json | undefined, other: Json | undefined): string | undefined {
  const candidates = isObject(other) ? Object.keys(other) : [];
  return candidates.find((name) => child(own, name) === undefined && withoutStyle(name) === withoutStyle(key));
}

export const keyName: Detector = (mismatch) =>
  explainAll(mismatch.differences, ({ path, expected, actual }) => {
    const key = path.at(-1);
    if (key === undefined || (expected !== undefined && actual !== undefined)) return undefined;
    const [wanted, given] = [mismatch.expected, mismatch.actual].map((view) => valueAt(view, path.slice(0, -1)));
    const names = actual === undefined ? [key, restyled(key, wanted, given)] : [restyled(key, given, wanted), key];
    return names.includes(undefined) ? undefined : `the actual side writes "${names[1]}" for "${names[0]}"`;
  });
