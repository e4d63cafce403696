import type { FieldDifference } from "../../model/finding.js";
import { type Detector, numbers, numbersAt, relativeGap, significantDigits } from "./evidence.js";

/** How far a few operations in 32 bits drift. */
const MAX_DRIFT = 1e-5;

const fits = (value: number): boolean => Math.fround(value) === value;

/** Whole numbers, halves and quarters fit 32 bits by chance. A value that needs most of the mantissa does not. */
function fillsMantissa(value: number): boolean {
  const [bits = 0] = new Uint32Array(new Float32Array([value]).buffer);
  return fits(value) && !Number.isInteger(value) && (bits & 0xfff) !== 0;
}

function evidence(wide: number, narrow: number): string | undefined {
  if (fits(wide)) return undefined;
  const largeWhole = Math.abs(narrow) >= 2 ** 24 && narrow % 10 !== 0;
  const telling = Number.isInteger(narrow) ? largeWhole : true;
  const printedShort = [7, 8, 9].includes(significantDigits(narrow)) && significantDigits(wide) > 12;
  const asShortFloat = printedShort && Number(Math.fround(narrow).toPrecision(significantDigits(narrow))) === narrow;
  // A short decimal that has passed through 32 bits keeps their noise, whatever it is multiplied by afterwards.
  const noisy = significantDigits(wide) <= 4 && significantDigits(narrow) > 12 && relativeGap(wide, narrow) > 1e-9;
  const isNarrow = fillsMantissa(narrow) || (fits(narrow) && largeWhole);
  if (telling && Math.fround(wide) === Math.fround(narrow) && (isNarrow || asShortFloat || noisy)) {
    return `${wide} and ${narrow} are equal once rounded to 32 bits`;
  }
  const drifted = fillsMantissa(narrow) && significantDigits(narrow) > 9;
  return drifted ? `${narrow} is exactly a 32-bit float, and ${wide} agrees with it to 5 digits or more` : undefined;
}

/** A 32-bit temporary that is added to a double leaves a sum that fits nothing. Its change over the step does fit. */
function changeEvidence(wide: number, narrow: number, was: number): string | undefined {
  const [wideChange, narrowChange] = [wide - was, narrow - was];
  const noise = Math.max(Math.abs(was), Math.abs(narrow)) * 2 ** -51;
  const offFloat = (change: number): number => Math.abs(change - Math.fround(change));
  const isTelling = noise * 1000 < Math.abs(narrowChange) * 2 ** -24 && fillsMantissa(Math.fround(narrowChange));
  const holds =
    offFloat(narrowChange) <= noise &&
    offFloat(wideChange) > noise &&
    relativeGap(wideChange, narrowChange) <= MAX_DRIFT;
  return isTelling && holds
    ? `in this step one side adds ${wideChange}, and the other the 32-bit float ${Math.fround(narrowChange)}`
    : undefined;
}

/** Values computed from the narrow one need only be close. */
export const float32: Detector = ({ differences, before }) => {
  if (!differences.map(numbers).every((pair) => pair && relativeGap(...pair) <= MAX_DRIFT)) return undefined;
  const evidenceOf = (difference: FieldDifference): string | undefined => {
    const [[a, b] = [0, 0], was] = [numbers(difference), numbersAt(before, difference.path)?.[0]];
    const ofChange = was === undefined ? undefined : (changeEvidence(a, b, was) ?? changeEvidence(b, a, was));
    return evidence(a, b) ?? evidence(b, a) ?? ofChange;
  };
  return differences.map(evidenceOf).find(Boolean);
};
