import fc from "fast-check";
import type { JsonObject } from "../json/json.js";
import { patternOf } from "../suite/library-schemas.js";
import { FORMATTED, numeric } from "./formats.js";

type Weighted<T> = [weight: number, arbitrary: fc.Arbitrary<T>];

export function mix<T>(...choices: Weighted<T>[]): fc.Arbitrary<T> {
  return fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));
}

/** Where a schema sets no bound. */
const REACH = 2 ** 32;
const EDGES = [
  0,
  1,
  -1,
  2,
  127,
  128,
  255,
  256,
  65_535,
  65_536,
  2 ** 24 + 1,
  2 ** 31 - 1,
  2 ** 31,
  -(2 ** 31),
  2 ** 32 - 1,
];

function bounds(schema: JsonObject): [number, number] {
  const low = numeric(schema.minimum) ?? numeric(schema.exclusiveMinimum);
  const high = numeric(schema.maximum) ?? numeric(schema.exclusiveMaximum);
  return [low ?? Math.min(high ?? 0, 0) - REACH, high ?? Math.max(low ?? 0, 0) + REACH];
}

/** Whole multiples of `unit` within bounds: the edges, small ones and any. An exclusive bound is left to the validator. */
function multiples([lowest, highest]: [number, number], unit: number): fc.Arbitrary<number> | undefined {
  const min = Math.max(Math.ceil(lowest / unit), Number.MIN_SAFE_INTEGER);
  const max = Math.min(Math.floor(highest / unit), Number.MAX_SAFE_INTEGER);
  if (min > max) return undefined;
  const centre = Math.min(Math.max(0, min), max);
  const near = (reach: number): fc.Arbitrary<number> =>
    fc.integer({ min: Math.max(min, centre - reach), max: Math.min(max, centre + reach) });
  const within = (values: number[]): fc.Arbitrary<number> =>
    fc.constantFrom(min, max, ...values.filter((n) => n >= min && n <= max));
  const whole = mix(
    [2, within([min + 1, max - 1])],
    [1, within(EDGES)],
    [3, near(24)],
    [2, near(1000)],
    [1, near(100_000)],
    [3, near(2 ** 52)],
  );
  return whole.map((n) => (unit === 1 ? n : Number((n * unit).toPrecision(15))));
}

export function numbers(schema: JsonObject, whole: boolean): fc.Arbitrary<number> {
  const range = bounds(schema);
  const [min, max] = range;
  const unit = numeric(schema.multipleOf);
  if (whole || unit !== undefined || min > max) return multiples(range, unit ?? 1) ?? fc.constant(min);
  const even = fc.integer({ min: 0, max: 2 ** 30 }).map((n) => min * (1 - n / 2 ** 30) + max * (n / 2 ** 30));
  const stepped = [1, 1, 0.5, 0.01].flatMap((step): Weighted<number>[] => {
    const arbitrary = multiples(range, step);
    return arbitrary ? [[2, arbitrary]] : [];
  });
  return mix(...stepped, [2, even], [1, fc.constantFrom(min, max)], [1, fc.double({ min, max, noNaN: true })]);
}

/** Throws for a pattern that fast-check cannot draw from. */
export function strings(schema: JsonObject): fc.Arbitrary<string> {
  if (Object.hasOwn(FORMATTED, String(schema.format))) return FORMATTED[String(schema.format)] as fc.Arbitrary<string>;
  if (typeof schema.pattern === "string") return fc.stringMatching(patternOf(schema.pattern));
  const minLength = numeric(schema.minLength) ?? 0;
  const maxLength = Math.max(minLength, Math.min(numeric(schema.maxLength) ?? 24, 1000));
  const awkward = fc.constantFrom(..."aZ09 _-.,'\"\\/éİıßñ€中😀");
  const of = (unit: "grapheme-ascii" | fc.Arbitrary<string>, least = minLength): fc.Arbitrary<string> =>
    fc.string({ unit, minLength: least, maxLength, size: "max" });
  return mix(
    [3, of(fc.constantFrom(..."abcdefghijklmnopqrstuvwxyz"))],
    [2, of("grapheme-ascii")],
    [2, of(awkward)],
    [1, of(awkward, maxLength)],
  );
}
