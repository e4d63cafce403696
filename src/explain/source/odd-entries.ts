// Where a table of numbers departs from itself: it would keep to a pattern, but for one entry.
import { indexBy } from "../../model/index-by.js";
import type { SourceLine } from "./source-file.js";
import type { Entry, Table } from "./tables.js";

export interface OddEntry {
  line: SourceLine;
  why: string;
}

/** With fewer entries that keep to it, or fewer sizes among them, a pattern may be chance. */
export const MIN_KEEPING = 6;
const MIN_SIZES = 3;

function showsPattern(keeping: readonly Entry[]): boolean {
  const sizes = keeping.map(({ value }) => Math.abs(value)).filter((size) => size > 0);
  return sizes.length >= MIN_KEEPING && new Set(sizes).size >= MIN_SIZES;
}

/** In a run that goes by equal steps, or doubles. */
function outOfStep(run: Entry[], mayBeOdd: (entry: Entry) => boolean): OddEntry[] {
  // One odd entry spoils only one of these two pairs.
  const patterns = [0, 2].flatMap((from) => {
    const [a = 0, b = 0] = run.slice(from, from + 2).map(({ value }) => value);
    return [(at: number): number => a + (at - from) * (b - a), (at: number): number => a * 2 ** (at - from)];
  });
  return patterns.flatMap((expectedAt) => {
    const [odd, another] = run.filter(({ value }, at) => !(Math.abs(value - expectedAt(at)) < 1e-9));
    if (!odd || another || !mayBeOdd(odd) || !showsPattern(run.filter((one) => one !== odd))) return [];
    const expected = Number(expectedAt(run.indexOf(odd)).toFixed(9));
    return { line: odd.line, why: `has ${odd.value} where the numbers around it lead to ${expected}` };
  });
}

/** In a table that reads the same from both ends, or does with its signs turned. Either of the pair may be wrong. */
function unmirrored(entries: Entry[]): OddEntry[] {
  return [1, -1].flatMap((sign) => {
    const keeps = ({ value }: Entry, at: number): boolean =>
      2 * at + 1 === entries.length || value === sign * (entries.at(-1 - at) as Entry).value;
    const odd = entries.filter((entry, at) => !keeps(entry, at));
    return (odd.length === 2 && showsPattern(entries.filter(keeps)) ? odd : []).map(({ value, line }, at) => ({
      line,
      why: `has ${value} opposite ${odd[1 - at]?.value} in a table that is otherwise symmetric`,
    }));
  });
}

/** Among numbers that each come with their negative, as directions do. */
function unpaired(entries: Entry[]): OddEntry[] {
  const groups = [...indexBy(entries, ({ value }) => [Math.abs(value)]).values()];
  const surplusOf = (alike: Entry[]): number => alike.reduce((sum, { value }) => sum + Math.sign(value), 0);
  const uneven = groups.filter((alike) => surplusOf(alike) !== 0);
  const isOneSlip = String(uneven.map(surplusOf).sort()) === "-1,1";
  if (!isOneSlip || !showsPattern(groups.filter((alike) => !uneven.includes(alike)).flat())) return [];
  return uneven
    .filter(({ length }) => length === 1)
    .flat()
    .map(({ value, line }) => ({ line, why: `has ${value} and no ${-value}, where the other numbers come in pairs` }));
}

export function oddEntriesOf(rows: Table): OddEntry[] {
  const all = rows.flat();
  if (all.length <= MIN_KEEPING) return [];
  const isGrid = rows.length > 1 && rows.every(({ length }) => length === rows[0]?.length);
  const columns = (isGrid ? (rows[0] ?? []) : []).map((_, at) => rows.map((row) => row[at] as Entry));
  // A list often begins or ends with a value that is meant to be apart, such as "none" or "last".
  const isInside = (entry: Entry): boolean => entry !== all[0] && entry !== all.at(-1);
  return [
    ...[all, ...rows, ...columns].flatMap((run) => outOfStep(run, isInside)),
    ...unmirrored(all),
    ...[all, ...rows].flatMap(unpaired),
  ];
}
