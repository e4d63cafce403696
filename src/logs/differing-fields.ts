import { foldPaths } from "../compare/fold-paths.js";
import { equalJson, type Json } from "../json/json.js";
import { toPointer, valueAt } from "../json/pointer.js";
import type { FieldDifference } from "../model/finding.js";
import type { Noise } from "../model/log-rows.js";
import { plainName } from "./counter.js";
import type { ParsedRow, Row } from "./row-cursor.js";
import type { RowPair } from "./row-rules.js";

/** After a field first differs, this many pairs of rows are kept for its plot and its cause. */
export const FOLLOWED = 100;
const MAX_FIELDS = 200;

/** Two rows that were compared. */
export interface Compared extends RowPair {
  rows: [ParsedRow, ParsedRow];
}

/** Where something first went wrong, with what stood before it. */
export interface Spot {
  /** How many pairs came before it. */
  index: number;
  pair: Compared;
  /** The pairs before it, oldest first. They are compared only if this spot is the one that is told. */
  earlier: [Row[], Row[]];
  headings: [Row | undefined, Row | undefined];
  following: Compared[];
}

export interface DifferingField {
  pattern: string;
  first: FieldDifference;
  spot: Spot;
  /** In how many pairs it differs, and the last of them. */
  times: number;
  lastIndex: number;
  lastLine: number;
}

const CLOCK_NAME =
  /^(wall\w*|real\w*|time|timestamp|ts|date|datetime|now|elapsed\w*|duration\w*|uptime|ms|fps|ping|(cpu|loop|frame|render|delta|system|local|log|run|exec)?(time)?(millis|ms|us|ns|sec|secs|seconds|time))$/;
const CLOCK_VALUE = /\d\d:\d\d:\d\d|^1\d{9}(\d{3}|\d{6})?(\.\d+)?$/;
const IDENTITY_NAME =
  /^(\w*name|player|user|client|peer|host|machine|pid|tid|thread|session|version|build|path|file|os|platform)(id)?$/;
const CHECKSUM_NAME = /crc|checksum|hash|digest|md5|sha\d|^(sum|chk|cksum)$/;

/** What a field that differs looks like, where that is no part of the game. It is only ever said, and excuses nothing. */
export function noiseOf({ first, spot }: DifferingField): Noise | undefined {
  const name = plainName(first.path.findLast((step) => !/^\d+$/.test(step)) ?? "");
  if (CHECKSUM_NAME.test(name)) return "checksum";
  const values = (pair: Compared): (Json | undefined)[] =>
    [pair.expected, pair.actual].map((row) => valueAt(row, first.path));
  const seen = [spot.pair, ...spot.following].map(values).filter(([a, b]) => a !== undefined || b !== undefined);
  const differing = seen.filter(([a, b]) => !equalJson(a, b)).length;
  if (CLOCK_VALUE.test(String(first.expected)) && (CLOCK_NAME.test(name) || typeof first.expected === "string"))
    return "clock";
  // What is no part of the game differs from the start, and in most rows.
  if (spot.index > 20 || differing * 2 <= seen.length) return undefined;
  if (CLOCK_NAME.test(name) && (name !== "time" || differing > 3)) return "clock";
  const isSteady = seen.every(([a, b]) => equalJson(a, first.expected) && equalJson(b, first.actual));
  const isText = typeof first.expected === "string" && seen.length > 3 && /[g-z]/i.test(first.expected);
  return isSteady && (IDENTITY_NAME.test(name) || (isText && spot.index === 0)) ? "name" : undefined;
}

/** Each field's first difference between two logs, in order, and how it went on. */
export class DifferingFields {
  /** By pattern. */
  readonly all = new Map<string, DifferingField>();
  /** How many more differences there were, in fields past the limit. */
  unlisted = 0;
  readonly #byPointer = new Map<string, DifferingField>();
  #followed: Spot[] = [];

  /** Whether the next rows are needed in full. */
  get isFollowing(): boolean {
    return this.#followed.length > 0;
  }

  at(pointer: string): DifferingField | undefined {
    return this.#byPointer.get(pointer);
  }

  #of({ path }: FieldDifference): DifferingField | undefined {
    return this.#byPointer.get(toPointer(path)) ?? this.all.get(toPointer(foldPaths([path])[0] as string[]));
  }

  isNew(difference: FieldDifference): boolean {
    return this.all.size < MAX_FIELDS && !this.#of(difference);
  }

  count(field: DifferingField, index: number, line: number): void {
    if (field.lastIndex !== index) field.times++;
    field.lastIndex = index;
    field.lastLine = line;
  }

  /** Takes each pair that was compared in full. `spotOf` is asked only if a field differs there for the first time. */
  add(pair: Compared, index: number, spotOf: () => Spot): void {
    for (const spot of this.#followed) spot.following.push(pair);
    this.#followed = this.#followed.filter(({ following }) => following.length < FOLLOWED);
    let spot: Spot | undefined;
    for (const difference of pair.differences) {
      let field = this.#of(difference);
      if (!field && this.all.size < MAX_FIELDS) {
        spot ??= spotOf();
        const pattern = toPointer(foldPaths([difference.path])[0] as string[]);
        field = { pattern, first: difference, spot, times: 0, lastIndex: -1, lastLine: 0 };
        this.all.set(pattern, field);
      }
      if (!field) this.unlisted++;
      else this.count(field, index, pair.rows[1].line);
      if (field && this.#byPointer.size < 100_000) this.#byPointer.set(toPointer(difference.path), field);
    }
    if (spot) this.#followed.push(spot);
  }
}
