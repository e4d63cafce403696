import { isObject, type Json } from "../../json/json.js";
import { valueAt } from "../../json/pointer.js";
import type { FieldDifference, Mismatch, ViewPair } from "../../model/finding.js";
import { count } from "../../model/words.js";
import { type Detector, integers } from "./evidence.js";

/** Generators whose state grows by an odd constant at each draw. */
const COUNTERS = [
  { name: "Mulberry32", bits: 32, step: 0x6d2b79f5n },
  { name: "SplitMix32", bits: 32, step: 0x9e3779b9n },
  { name: "SplitMix64", bits: 64, step: 0x9e3779b97f4a7c15n },
].map((counter) => ({ ...counter, inverse: inverseOf(counter.step) }));

/** Two unrelated 32-bit numbers pass for one stream about once in a million tries. */
const MAX_DRAWS = 2000;

/** The inverse modulo 2^64, by Newton's iteration: each round doubles the correct bits. */
function inverseOf(odd: bigint): bigint {
  let inverse = odd;
  for (let round = 0; round < 5; round++) inverse = BigInt.asUintN(64, inverse * (2n - odd * inverse));
  return inverse;
}

/** Whether one side has a thing in a list that the other lacks. Making it may be what took the draws. */
function madeMore(side: "expected" | "actual", differences: readonly FieldDifference[]): boolean {
  const other = side === "actual" ? "expected" : "actual";
  return differences.some(
    (one) => one[other] === undefined && /^\d+$/.test(one.path.at(-1) ?? "") && isObject(one[side]),
  );
}

interface Drawn {
  /** How many more the port has drawn. */
  draws: number;
  state: string;
}

function counted(difference: FieldDifference): Drawn | undefined {
  const pair = integers(difference);
  for (const { name, bits, inverse } of pair ? COUNTERS : []) {
    const draws = Number(BigInt.asIntN(bits, ((pair?.[1] ?? 0n) - (pair?.[0] ?? 0n)) * inverse));
    if (draws !== 0 && Math.abs(draws) <= MAX_DRAWS)
      return { draws, state: `"${difference.path.at(-1) ?? "the view"}" is a ${name} state` };
  }
  return undefined;
}

/** Two to sixteen distinct whole numbers that look random, in the order that the engine has them. */
function wordsOf(value: Json | undefined): string[] {
  const words = typeof value === "object" && value !== null ? Object.values(value).slice(0, 17).map(String) : [];
  const areRandom =
    words.every((word) => /^-?\d{6,20}$/.test(word)) && new Set(words.map((w) => w.slice(0, 2))).size > 1;
  return areRandom && words.length <= 16 && new Set(words).size === words.length ? words : [];
}

/** In xorshift128 and its kin, a draw moves each word down one place, and adds a new one. */
function shifted({ path }: FieldDifference, { expected, actual, before }: Mismatch): Drawn | undefined {
  const above = path.slice(0, -1);
  const [wanted = [], given = [], was = []] = [expected, actual, before?.expected].map((v) =>
    wordsOf(valueAt(v, above)),
  );
  const isAhead = (a: string[], b: string[], by: number): boolean => b.slice(by).every((word, i) => word === a[i]);
  for (let by = 1; by < wanted.length && wanted.length === given.length; by++) {
    if (!isAhead(given, wanted, by) && !isAhead(wanted, given, by)) continue;
    // Whichever way the words move, the side that is behind has more of those from before the step.
    const kept = (words: string[]): number => words.filter((word) => was.includes(word)).length;
    const direction = Math.sign(kept(wanted) - kept(given)) || (isAhead(given, wanted, by) ? 1 : -1);
    if (wanted.every((word) => given.includes(word))) return undefined;
    return { draws: direction * by, state: `the words of "${above.at(-1) ?? "the view"}" have shifted` };
  }
  return undefined;
}

/** Whether the port's generator stands still for three steps in which the reference's moves. It may draw, and never advance. */
function standsStill({ path }: FieldDifference, { before, following = [], ...now }: Mismatch): boolean {
  const states = (role: keyof ViewPair): number =>
    new Set([before, now, ...following.slice(0, 2)].map((pair) => valueAt(pair?.[role], path))).size;
  return states("actual") === 1 && states("expected") === 4;
}

/** Whether the port's counter went back in the step, which no number of draws can make it do. */
function runsBackwards({ path, actual }: FieldDifference, { before }: Mismatch): boolean {
  return (counted({ path, expected: valueAt(before?.actual, path), actual })?.draws ?? 0) < 0;
}

/** One such field is enough: every other difference follows from the draws. */
export const rngDraws: Detector = (mismatch) => {
  const { differences, elsewhere = [] } = mismatch;
  for (const difference of differences) {
    const { draws, state } = counted(difference) ?? shifted(difference, mismatch) ?? {};
    if (!draws) continue;
    if (standsStill(difference, mismatch) || runsBackwards(difference, mismatch)) return undefined;
    if (madeMore(draws > 0 ? "actual" : "expected", [...differences, ...elsewhere])) return undefined;
    return `the actual side has drawn ${count(Math.abs(draws), `${draws > 0 ? "more" : "fewer"} random number`)} (${state})`;
  }
  return undefined;
};
