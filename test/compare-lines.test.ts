import { expect, test } from "vitest";
import { compareLines } from "../src/explain/compare-lines.js";
import { Influences } from "../src/explain/influences.js";
import { type Counts, fileCounts } from "../src/trace/counts/counts.js";
import { linesOf } from "./support/sources.js";

const SOURCE = `function hit(foe) {
  if (foe.isNear) {
    if (foe.isWeak) {
      foe.hp = 0;
    }
  }
}`;
const code = new Influences(linesOf(SOURCE));

function countsOf(runs: number[]) {
  const counts: Counts = new Map();
  for (const [index, times] of runs.entries()) fileCounts(counts, "game.js").lines.set(index + 1, times);
  return counts;
}

/** Each side is the runs of the first four lines: before the step, and in it. */
function ways(...sides: [number[], number[]][]) {
  const [expected = [], actual = []] = sides.map(([earlier, counts]) => [
    { code, earlier: countsOf(earlier), counts: countsOf(counts), isStart: false },
  ]);
  const [found] = compareLines(expected, actual);
  return [found?.forks.map(({ line }) => line.number), [...(found?.astray ?? [])].map(({ number }) => number)];
}

const LONG = [900, 900, 500, 200];

test("the fork is the first decision that goes another way, and not those that follow from it", () => {
  expect(ways([LONG, [3, 3, 2, 2]], [LONG, [3, 3, 1, 0]])).toEqual([[2], [3, 4]]);
  expect(ways([LONG, [3, 3, 2, 2]], [LONG, [3, 3, 2, 1]])).toEqual([[3], [4]]);
});

test("a function that is called more often has no fork", () =>
  expect(ways([LONG, [3, 3, 2, 2]], [LONG, [4, 4, 3, 3]])).toEqual([[], [1, 2, 3, 4]]));

test.for([
  ["ran unlike before", LONG, [900, 900, 501, 201]],
  ["ran too seldom to tell", [9, 9, 5, 2], [9, 9, 5, 2]],
] as const)("lines that %s are no twins", ([, theirs, ours]) =>
  expect(ways([[...theirs], [3, 3, 2, 2]], [[...ours], [3, 3, 1, 0]])).toEqual([[], []]),
);

test("a line agrees if any of its twins does", () =>
  expect(
    ways(
      [
        [900, 900, 500, 500],
        [3, 3, 2, 1],
      ],
      [
        [900, 900, 500, 500],
        [3, 3, 1, 1],
      ],
    ),
  ).toEqual([[], []]));
