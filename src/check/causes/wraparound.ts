import { type Detector, explainAll, integers, numbers } from "./evidence.js";

/** For a number that is kept as a whole count of tenths, cents and so on. */
function wrappedWhenScaled(pair: [number, number] | undefined): string | undefined {
  const scale =
    pair && [10, 100, 1000, 10_000].find((by) => Math.abs(Math.abs(pair[0] - pair[1]) * by - 2 ** 32) < 0.01);
  return scale === undefined ? undefined : `${pair?.join(" and ")} are 2^32 apart, when counted in units of 1/${scale}`;
}

export const wraparound: Detector = ({ differences }) =>
  explainAll(differences, (difference) => {
    const pair = integers(difference);
    if (!pair) return wrappedWhenScaled(numbers(difference));
    const [a, b] = pair;
    for (const bits of [64, 32]) {
      const fits = (n: bigint): boolean => n === BigInt.asIntN(bits, n) || n === BigInt.asUintN(bits, n);
      if (BigInt.asUintN(bits, a - b) !== 0n) continue;
      if (fits(a) && fits(b)) return `${a} and ${b} are the same ${bits} bits, read as signed and as unsigned`;
      if (fits(a) || fits(b)) return `${a} and ${b} are equal once wrapped to ${bits} bits`;
    }
    return undefined;
  });
