import { isObject } from "../../json/json.js";
import type { FieldDifference } from "../../model/finding.js";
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

/** One such field is enough: every other difference follows from the draws. */
export const rngDraws: Detector = ({ differences, elsewhere = [] }) => {
  for (const difference of differences) {
    const pair = integers(difference);
    if (!pair) continue;
    for (const { name, bits, inverse } of COUNTERS) {
      const draws = Number(BigInt.asIntN(bits, (pair[1] - pair[0]) * inverse));
      if (draws === 0 || Math.abs(draws) > MAX_DRAWS) continue;
      if (madeMore(draws > 0 ? "actual" : "expected", [...differences, ...elsewhere])) return undefined;
      const amount = count(Math.abs(draws), `${draws > 0 ? "more" : "fewer"} random number`);
      return `the port has drawn ${amount} ("${difference.path.at(-1) ?? "the view"}" is a ${name} state)`;
    }
  }
  return undefined;
};
