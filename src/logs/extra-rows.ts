// Whether two rows that differ are one row changed, or one log has rows that the other lacks.
import type { Json } from "../json/json.js";
import { toPointer } from "../json/pointer.js";
import { type ParsedRow, REACH, type RowCursor } from "./row-cursor.js";

export type Side = 0 | 1;
export const SIDES = [0, 1] as const;

/** The next `rows` of one log have no partner. */
export interface Surplus {
  side: Side;
  rows: number;
}

/** So many rows must fit after a shift before it is believed, where no counter speaks for it. */
const CONFIRMING = 4;

export class RowMatcher {
  readonly #cursors: readonly [RowCursor, RowCursor];
  readonly #tellsNothing: (pointer: string) => boolean;
  readonly #leaves = new WeakMap<ParsedRow, Map<string, Json>>();

  /** `tellsNothing` holds for the fields that differ anyway: those that are ignored or have differed before, and the counter. */
  constructor(cursors: readonly [RowCursor, RowCursor], tellsNothing: (pointer: string) => boolean) {
    this.#cursors = cursors;
    this.#tellsNothing = tellsNothing;
  }

  #leavesOf(row: ParsedRow): Map<string, Json> {
    const known = this.#leaves.get(row);
    if (known) return known;
    const leaves = new Map<string, Json>();
    const walk = (value: Json, pointer: string): void => {
      if (typeof value !== "object" || value === null) leaves.set(pointer, value);
      else for (const [key, member] of Object.entries(value)) walk(member, pointer + toPointer([key]));
    };
    walk(row.fields, "");
    this.#leaves.set(row, leaves);
    return leaves;
  }

  /** The share of their fields in which two rows differ. */
  #distance(a: ParsedRow, b: ParsedRow): number {
    const [first, second] = [this.#leavesOf(a), this.#leavesOf(b)];
    let [fields, differing] = [0, 0];
    for (const pointer of new Set([...first.keys(), ...second.keys()])) {
      if (this.#tellsNothing(pointer)) continue;
      fields++;
      if (first.get(pointer) !== second.get(pointer)) differing++;
    }
    return fields === 0 ? 0 : differing / fields;
  }

  /** The mean distance of the next rows, with `shift` rows of one side left out. */
  #misfit(side: Side, shift: number, rows: number): number {
    const [own, other] = [this.#cursors[side], this.#cursors[side === 0 ? 1 : 0]];
    const distances: number[] = [];
    for (let i = 0; i < rows; i++) {
      const [a, b] = [own.at(shift + i), other.at(i)];
      if (a && b) distances.push(this.#distance(a, b));
    }
    return distances.length > 0
      ? distances.reduce((sum, one) => sum + one) / distances.length
      : Number.POSITIVE_INFINITY;
  }

  /** How many rows in view come before the first of which `isPast` holds. Nothing, where that one is not in view. */
  #rowsUntil(side: Side, isPast: (row: ParsedRow) => boolean): number | undefined {
    const cursor = this.#cursors[side];
    for (let ahead = 0; ahead < REACH; ahead++) {
      const row = cursor.at(ahead);
      if (row ? isPast(row) : cursor.rows.isWhole) return ahead;
    }
    return undefined;
  }

  /** For two rows of one tick, or of logs with no counter. */
  surplusWithin(tick: number | undefined): Surplus | undefined {
    const [a, b] = tick === undefined ? [] : SIDES.map((side) => this.#rowsUntil(side, (row) => row.tick !== tick));
    if (a !== undefined && b !== undefined) {
      // The counter says how many rows are extra, which leaves only whether these are the ones.
      const side = a > b ? 0 : 1;
      let [best, least]: [Surplus | undefined, number] = [undefined, this.#misfit(side, 0, 1)];
      for (let rows = 1; rows <= Math.abs(a - b); rows++) {
        const misfit = this.#misfit(side, rows, 1);
        if (misfit < least) [best, least] = [{ side, rows }, misfit];
      }
      return best;
    }
    const [first, unshifted] = [this.#misfit(0, 0, 1), this.#misfit(0, 0, CONFIRMING)];
    // One changed row among rows that agree needs no other story.
    if (unshifted * CONFIRMING <= first && this.#cursors.every((cursor) => cursor.rows.at(CONFIRMING - 1)))
      return undefined;
    for (let rows = 1; rows < REACH; rows++)
      for (const side of SIDES)
        if (this.#misfit(side, rows, 1) < first / 2 && this.#misfit(side, rows, CONFIRMING) <= unshifted / 3)
          return { side, rows };
    return undefined;
  }

  /** Whether the next rows are the same but for their ticks, though they change from row to row. */
  get differOnlyInTicks(): boolean {
    const [cursor] = this.#cursors;
    if (this.#misfit(0, 0, CONFIRMING) > 0) return false;
    const rows = [
      cursor.before.slice(-1).map((row) => cursor.parse(row)),
      [0, 1, 2].flatMap((i) => cursor.at(i) ?? []),
    ].flat();
    return rows.some((row) => this.#distance(row, rows[0] as ParsedRow) > 0);
  }

  /** For a `side` whose row has an earlier tick than the other's. Nothing, where it is the tick itself that differs. */
  surplusBefore(side: Side, tick: number): Surplus | undefined {
    const rows = this.#rowsUntil(side, (row) => (row.tick ?? tick) >= tick);
    const paired = this.#misfit(side, 0, 1);
    if (rows === undefined) return paired > 0 ? { side, rows: 1 } : undefined;
    return this.#cursors[side].at(rows)?.tick === tick && this.#misfit(side, rows, 1) <= paired
      ? { side, rows }
      : undefined;
  }
}
