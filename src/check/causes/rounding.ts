import { child, isObject } from "../../json/json.js";
import { valueAt } from "../../json/pointer.js";
import type { UnconfirmedCause } from "../../model/difference.js";
import type { FieldDifference, Mismatch } from "../../model/finding.js";
import { count } from "../../model/words.js";
import { type Detector, numbers, numbersAt } from "./evidence.js";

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

/** That a field fits a rounding, and what the rounding lost each time that it was seen. */
interface Fit {
  evidence: string;
  residues: number[];
}

/** Every pair that differs must fit. */
function fitOf(pairs: readonly [number, number][]): Fit | undefined {
  const differing = pairs.filter(([a, b]) => a !== b);
  const lines = differing.map(([a, b]) => roundedFrom(a, b) ?? roundedFrom(b, a));
  return lines[0] && lines.every(Boolean)
    ? { evidence: lines[0], residues: differing.map(([a, b]) => a - b) }
    : undefined;
}

/** Whole numbers one apart prove nothing, unless a fraction between them has come to stand beside them in this step. */
function roundedApart(
  { path }: FieldDifference,
  [a, b]: [number, number],
  { expected, before }: Mismatch,
): Fit | undefined {
  const [parent, was] = [expected, before?.expected].map((view) => valueAt(view, path.slice(0, -1)));
  if (!Number.isInteger(a) || Math.abs(a - b) !== 1 || !isObject(parent)) return undefined;
  const [low, high] = [Math.min(a, b), Math.max(a, b)];
  const [, between] =
    Object.entries(parent).find(([key, v]) => typeof v === "number" && v > low && v < high && v !== child(was, key)) ??
    [];
  if (typeof between !== "number") return undefined;
  return { evidence: `${a} and ${b} are the two roundings of the ${between} beside them`, residues: [between] };
}

/** The field itself may be rounded, or what each step adds to it. */
function fitOfField(difference: FieldDifference, mismatch: Mismatch): Fit | undefined {
  const [pair, was] = [numbers(difference), numbersAt(mismatch.before, difference.path)];
  if (!pair) return undefined;
  const values = [pair, ...(mismatch.following ?? []).map((later) => numbersAt(later, difference.path) ?? pair)];
  const change = (now: number, then: number): number => Number((now - then).toFixed(9));
  const changes = values.map(([a, b], i): [number, number] => {
    const [earlierA, earlierB] = values[i - 1] ?? was ?? [0, 0];
    return [change(a, earlierA), change(b, earlierB)];
  });
  // A side that has not moved at all has more likely missed an update.
  const bothMoved = !was || (was[0] !== pair[0] && was[1] !== pair[1]);
  return (
    (bothMoved ? (fitOf(values) ?? (was && fitOf(changes))) : undefined) ?? roundedApart(difference, pair, mismatch)
  );
}

/** A wrong constant loses the same amount each time, or a multiple of it. A rounding loses another. */
export function areUnalike(residues: readonly number[]): boolean {
  const least = residues.reduce((smallest, residue) => Math.min(smallest, Math.abs(residue)), Number.POSITIVE_INFINITY);
  return residues.some((residue) => Math.abs(residue / least - Math.round(residue / least)) > 1e-4);
}

/** A rounding that all the fields fit. 20 against 20.5 fits one, and may as well be another constant. */
export function possibleRounding(mismatch: Mismatch): UnconfirmedCause | undefined {
  const fits = mismatch.differences.map((difference) => fitOfField(difference, mismatch));
  if (!fits[0] || fits.includes(undefined)) return undefined;
  const residues = [...new Set(fits.flatMap((fit) => fit?.residues ?? []))].slice(0, 20);
  return { id: "rounding", evidence: fits[0].evidence, residues };
}

export const rounding: Detector = (mismatch) => {
  const possible = possibleRounding(mismatch);
  return possible && areUnalike(possible.residues) ? possible.evidence : undefined;
};
