import type { Json } from "../../json/json.js";
import { type Detector, explainAll } from "./evidence.js";

function standsFor(written: Json | undefined, value: Json | undefined): boolean {
  if (typeof value === "number")
    return typeof written === "string" && /^-?\d/.test(written) && Number(written) === value;
  if (typeof value !== "boolean") return false;
  return written === Number(value) || (typeof written === "string" && written.toLowerCase() === String(value));
}

export const type: Detector = ({ differences }) =>
  explainAll(differences, ({ expected, actual }) => {
    if (!standsFor(expected, actual) && !standsFor(actual, expected)) return undefined;
    return `the actual side writes the ${typeof actual} ${JSON.stringify(actual)} for the ${typeof expected} ${JSON.stringify(expected)}`;
  });
