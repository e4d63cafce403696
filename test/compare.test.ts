import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findCause } from "../src/check/causes/find-cause.js";
import { DifferenceList } from "../src/compare/difference-list.js";
import { canonicalJson, type Json } from "../src/json/index.js";
import { PathPattern } from "../src/model/path-pattern.js";

const causeOf = (expected: Json, actual: Json) =>
  findCause({ expected, actual, differences: DifferenceList.between(expected, actual).kept });
const drawn = (state: number, draws: number) => Number(BigInt.asUintN(32, BigInt(state) + BigInt(draws) * 0x6d2b79f5n));

describe("causes", () => {
  test.each<[string, Json, Json, string?]>([
    ["float32", { rent: 0.1 }, { rent: Math.fround(0.1) }, "equal once rounded to 32 bits"],
    ["float32", { rent: 0.1, money: 1000.1 }, { rent: Math.fround(0.1), money: 1000 + Math.fround(0.1) }],
    ["float32", [1 / 3], [0.33333334]],
    ["float32", [16777217], [16777216]],
    ["last-bits", [0.1 + 0.2], [0.3], "1 unit apart"],
    ["last-bits", [0.011704753153026104], [0.0117047531530261], "printed with 15 digits"],
    ["last-bits", [1 / 3], [0.33333333333333], "printed with 14 digits"],
    ["rounding", { n: 7.5, m: 2.3 }, { n: 7, m: 2 }, "truncated"],
    ["rounding", { n: 2.34567, m: 1.11111 }, { n: 2.35, m: 1.11 }],
    [
      "rounding",
      [
        { raw: 2.5, n: 3 },
        { raw: 8.5, n: 9 },
      ],
      [
        { raw: 2.5, n: 2 },
        { raw: 8.5, n: 8 },
      ],
    ],
    ["wraparound", [4294967295], [-1], "signed and as unsigned"],
    ["wraparound", [2 ** 32 + 5], [5]],
    ["wraparound", ["18446744073709551615"], ["-1"], "64 bits"],
    ["order", { list: [{ id: 1 }, { id: 2 }, { id: 3 }] }, { list: [{ id: 3 }, { id: 1 }, { id: 2 }] }],
    ["wraparound", [-7.3], [42949665.66], "units of 1/100"],
    ["swapped", { x: 3, y: 8 }, { x: 8, y: 3 }],
    ["swapped", { x: 3, y: 8, a: 0, b: 1 }, { x: 8, y: 3, a: 1, b: 0 }],
    ["rng-draws", { rng: 99, gold: 1 }, { rng: drawn(99, 2), gold: 7 }, "2 more random numbers"],
    ["rng-draws", { rng: 99 }, { rng: drawn(99, -1) | 0 }, "1 fewer random number"],
    ["float32", { y: 0.17 }, { y: Math.fround(1.7) * 0.1 }],
    ["null-vs-absent", { a: null }, {}],
    ["key-name", { nextId: 1 }, { next_id: 1 }, '"next_id" for "nextId"'],
    ["type", { a: 5, b: true }, { a: "5", b: 1 }],
  ])("%s: %j against %j", (id, expected, actual, evidence = "") => {
    expect(causeOf(expected, actual)).toEqual({ id, evidence: expect.stringContaining(evidence) });
  });

  test.each<[Json, Json]>([
    [{ n: 3 }, { n: 4 }],
    [{ n: 0.15 }, { n: 0.1 }],
    [{ n: 0.3 }, { n: 0 }],
    [{ n: 0.5 }, { n: 0.25 }],
    [{ money: 500000010 }, { money: 500000000 }],
    [{ n: 0.1234567891234 }, { n: 0.1234567891299 }],
    [
      { a: true, b: false },
      { a: false, b: true },
    ],
    [
      [0, 0, 1, 0, 0, 0],
      [0, 0, 0, 1, 0, 0],
    ],
    [{ a: null, n: 1 }, { n: 2 }],
    [{ cost: 1 }, { price: 1 }],
    [{ a: "5" }, { a: 6 }],
  ])("no hint for %j against %j", (expected, actual) => {
    expect(causeOf(expected, actual)).toBeNull();
  });

  test("unrelated numbers get no hint", () => {
    const integers = fc.sample(fc.noBias(fc.integer()), { seed: 1, numRuns: 4000 });
    const pairs = integers.slice(1).flatMap((n, i) => [
      [n, integers[i]],
      [n / 7e5, (integers[i] ?? 0) / 7e5],
    ]);
    expect(pairs.filter(([a = 0, b = 0]) => causeOf({ n: a }, { n: b }))).toEqual([]);
  });
});

test("a diff is empty exactly when the canonical texts are equal", () => {
  const { value } = fc.letrec<{ value: Json }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(0, 1, null, "0"),
      fc.array(tie("value"), { maxLength: 4 }),
      fc.dictionary(fc.constantFrom("a", "constructor"), tie("value")),
    ),
  }));
  fc.assert(
    fc.property(
      value,
      value,
      (a, b) => (DifferenceList.between(a, b).total === 0) === (canonicalJson(a) === canonicalJson(b)),
    ),
    { seed: 2, numRuns: 5000 },
  );
});

test("an inserted or removed item is one difference, wherever it is", () => {
  const property = fc.property(fc.array(fc.record({ id: fc.nat(5) })), fc.nat(), (items, place) => {
    const longer = items.toSpliced(place % (items.length + 1), 0, { id: -1 });
    expect([DifferenceList.between(items, longer).total, DifferenceList.between(longer, items).total]).toEqual([1, 1]);
  });
  fc.assert(property, { seed: 3 });
});

test.each([
  ["/a/*/c", "a/0/c/below", true],
  ["/a/*/c", "a/c", false],
  ["/**/c", "c", true],
  ["/**/c", "a/b/c", true],
  ["/**/c", "a/b", false],
  ["/a/b", "a", false],
  ["", "anything", true],
])("the pattern %s on %s: %s", (pattern, path, covers) => {
  expect(new PathPattern(pattern).covers(path.split("/"))).toBe(covers);
});
