// The field by which two logs' rows are paired, and fields by the names that people type.
import { isObject, type Json, type JsonObject } from "../json/json.js";
import { fromPointer, toPointer, valueAt } from "../json/pointer.js";
import { COUNTER_WORDS } from "./text-fields.js";

const SURELY = new RegExp(
  `^((game|sim|cur|current|num|n)?(${COUNTER_WORDS}|timestep)s?(no|num|number|count|counter|id|index)?|(game|sim)time)$`,
);
const PERHAPS = /^(t|f|n|i|time|clock|seq|index|line|level|column1)$|time$/;

/** A name whatever its case and its punctuation. */
export const plainName = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "") || name;

export function tickIn(fields: JsonObject, path: readonly string[]): number | undefined {
  const value = valueAt(fields, path);
  if (typeof value === "number") return value;
  return typeof value === "string" && /^-?\d{1,15}(\.\d+)?(e[-+]?\d+)?$/i.test(value) ? Number(value) : undefined;
}

/** The paths of the members of some rows, the shallow ones first. */
function pathsIn(rows: readonly JsonObject[]): string[][] {
  const paths = new Map<string, string[]>();
  const walk = (value: Json, path: string[]): void => {
    for (const [key, member] of isObject(value) && path.length < 4 ? Object.entries(value).slice(0, 200) : []) {
      paths.set(toPointer([...path, key]), [...path, key]);
      walk(member, [...path, key]);
    }
  };
  for (const row of rows) walk(row, []);
  return [...paths.values()].sort((a, b) => a.length - b.length);
}

export const namesIn = (rows: readonly JsonObject[]): string[] => [
  ...new Set(pathsIn(rows).map((path) => path.at(-1) as string)),
];

/** The paths that a typed pointer or plain name stands for. A name that is at the top stands for no deeper field. */
export function pathsNamed(typed: string, rows: readonly JsonObject[]): string[][] {
  if (typed.startsWith("/")) return [fromPointer(typed.replace(/^\/result\/views(?=\/)/, ""))];
  const all = pathsIn(rows);
  const exact = all.filter((path) => path.at(-1) === typed || path.join(" ") === typed);
  const named =
    exact.length > 0
      ? exact
      : all.filter((path) => [path.at(-1) as string, path.join("")].map(plainName).includes(plainName(typed)));
  return named[0]?.length === 1 ? named.slice(0, 1) : named;
}

/** A field that counts up in both logs and is named as counters are. One that might be a wall clock must have values in common too.
 * A log's only field is what is compared, unless others were cut from it. */
export function findCounter(a: readonly JsonObject[], b: readonly JsonObject[], isCut: boolean): string[] | undefined {
  const paths = pathsIn(a);
  if (paths.length < 2 && !isCut) return undefined;
  const fits = (path: string[], isSure: boolean, mayStand = false): boolean => {
    const [first = [], second = []] = [a, b].map((rows) =>
      rows.filter((row) => valueAt(row, path) !== undefined).map((row) => tickIn(row, path)),
    );
    // A last line may be cut short, and a table may repeat its header.
    const rises = (ticks: (number | undefined)[]): boolean => {
      const numbers = ticks.filter((tick) => tick !== undefined).slice(0, ticks.length > 3 ? -1 : undefined);
      return numbers.length * 2 > ticks.length && numbers.every((tick, i) => tick >= (numbers[i - 1] ?? tick));
    };
    const stands = new Set(first).size < 2 && new Set(second).size < 2;
    if (!rises(first) || !rises(second) || (stands && !(mayStand && first[0] === second[0]))) return false;
    const own = new Set(first);
    return (
      isSure || new Set(second.filter((tick) => own.has(tick))).size * 4 > Math.min(own.size, new Set(second).size)
    );
  };
  const named = (pattern: RegExp): string[][] => paths.filter((path) => pattern.test(plainName(path.at(-1) as string)));
  return (
    named(SURELY).find((path) => fits(path, true)) ??
    named(PERHAPS).find((path) => fits(path, false)) ??
    // The first tick may have more rows than were looked at.
    named(SURELY).find((path) => fits(path, true, true))
  );
}
