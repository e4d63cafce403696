import { valueAt } from "../../json/pointer.js";
import { count } from "../../model/words.js";
import { type Detector, explainAll, numbers } from "./evidence.js";

const decimals = (value: number): number => /\.(\d+)$/.exec(String(value))?.[1]?.length ?? 0;

function roundedFrom(exact: number, rounded: number): string | undefined {
  const places = decimals(rounded);
  // 0.15 against 0.1, or 0.3 against 0, is as likely another constant or a missed update.
  if (rounded === 0 || decimals(exact) < (places === 0 ? 1 : places + 3)) return undefined;
  const scale = 10 ** places;
  // 0.17000001 against 0.17 is a loss of precision, and no rounding.
  if (Math.abs(exact - rounded) * scale < 1e-3) return undefined;
  const to = places === 0 ? "a whole number" : count(places, "decimal");
  if (Math.trunc(exact * scale) / scale === rounded) return `${rounded} is ${exact} truncated to ${to}`;
  const nearest = Math.abs(exact - rounded) * scale <= 0.5;
  const floored = Math.floor(exact * scale) / scale === rounded;
  return nearest || floored ? `${rounded} is ${exact} rounded to ${to}` : undefined;
}

/** Whole numbers one apart prove nothing, unless the fraction that they were rounded from stands beside them. */
function roundedApart(a: number, b: number, siblings: unknown[]): string | undefined {
  if (!Number.isInteger(a) || Math.abs(a - b) !== 1) return undefined;
  const [low, high] = [Math.min(a, b), Math.max(a, b)];
  const between = siblings.find(
    (v) => typeof v === "number" && v > low && v < high && (v === low + 0.5 || high > 1 || low < 0),
  );
  return between === undefined ? undefined : `${a} and ${b} are the two roundings of the ${between} beside them`;
}

export const rounding: Detector = ({ differences, expected }) =>
  explainAll(differences, (difference) => {
    const pair = numbers(difference);
    if (!pair) return undefined;
    const parent = valueAt(expected, difference.path.slice(0, -1));
    const siblings = Array.isArray(parent) ? [] : Object.values(parent ?? {});
    return roundedFrom(...pair) ?? roundedFrom(pair[1], pair[0]) ?? roundedApart(...pair, siblings);
  });
