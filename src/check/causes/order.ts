import { canonicalJson } from "../../json/canonical-json.js";
import { equalJson, type Json } from "../../json/json.js";
import { toPointer, valueAt } from "../../json/pointer.js";
import { type Detector, explainAll } from "./evidence.js";

function reordered(expected: Json | undefined, actual: Json | undefined): string | undefined {
  if (!Array.isArray(expected) || !Array.isArray(actual) || expected.length !== actual.length) return undefined;
  const items = (array: Json[]): string[] => array.map(canonicalJson).sort();
  // In a grid of flags or of a few tile kinds, any move leaves the same items.
  const distinct = new Set(items(expected)).size * 2 > expected.length + 1;
  if (!distinct || equalJson(expected, actual) || !equalJson(items(expected), items(actual))) return undefined;
  return `the same ${expected.length} items in another order`;
}

export const order: Detector = ({ differences, expected, actual }) => {
  const byArray = new Map<string, string | undefined>();
  return explainAll(differences, ({ path }) => {
    for (let depth = path.length - 1; depth >= 0; depth--) {
      const above = path.slice(0, depth);
      const key = toPointer(above);
      if (!byArray.has(key)) byArray.set(key, reordered(valueAt(expected, above), valueAt(actual, above)));
      if (byArray.get(key)) return `${key || "the view"} has ${byArray.get(key)}`;
    }
    return undefined;
  });
};
