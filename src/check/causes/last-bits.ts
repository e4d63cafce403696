import type { FieldDifference } from "../../model/finding.js";
import { count } from "../../model/words.js";
import { type Detector, explainAll, numbers, significantDigits } from "./evidence.js";

const MAX_UNITS = 64n;
/** What JSON libraries in Perl, Lua, PHP and C have printed by default. A double needs 17. */
const SHORT_PRINTS = [15, 14];

function unitsApart(pair: [number, number]): bigint {
  const [a = 0n, b = 0n] = new BigInt64Array(new Float64Array(pair).buffer);
  return a > b ? a - b : b - a;
}

function printedShort(difference: FieldDifference): string | undefined {
  const [exact, printed] = numbers(difference) ?? [];
  if (exact === undefined || printed === undefined || Number.isSafeInteger(exact)) return undefined;
  const digits = SHORT_PRINTS.find(
    (n) => significantDigits(printed) >= n - 2 && Number(exact.toPrecision(n)) === printed,
  );
  return digits === undefined ? undefined : `${printed} is what ${exact} becomes when printed with ${digits} digits`;
}

function neighbours(difference: FieldDifference): string | undefined {
  const pair = numbers(difference);
  if (!pair || pair.every(Number.isSafeInteger) || unitsApart(pair) > MAX_UNITS) return undefined;
  return `${pair[0]} and ${pair[1]} are ${count(Number(unitsApart(pair)), "unit")} apart in the last place`;
}

export const lastBits: Detector = ({ differences }) =>
  explainAll(differences, printedShort) ?? explainAll(differences, neighbours);
