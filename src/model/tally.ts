// The count behind every verdict. All that a command is asked to check starts as unchecked, so a path that forgets
// to account for something fails.
import { count } from "./words.js";

/** Things that were not compared, for one reason. */
export interface Gap {
  /** `unclaimed` is what the command never set out to check. It is told, and is in no total. */
  state: "excused" | "unchecked" | "unclaimed";
  count: number;
  /** Its line under "Not verified". It has none where the report lists the things in another way. */
  line?: string;
}

export interface Tally {
  agreed: number;
  differs: number;
  gaps: Gap[];
}

export type Totals = Record<"agreed" | "excused" | "differs" | "unchecked", number>;

/** Any piece of a tally. Pieces that are left out count as nothing. */
export type TallyPart = Partial<Tally> | false | undefined;

export const agreed = (amount: number): TallyPart => ({ agreed: amount });

export const differing = (amount: number): TallyPart => ({ differs: amount });

/** Left out by something that the user wrote or typed, or that the engine said. */
export const excused = (amount: number, line?: string): TallyPart =>
  amount > 0 && { gaps: [{ state: "excused", count: amount, line }] };

export const unchecked = (amount: number, line: string): TallyPart =>
  amount > 0 && { gaps: [{ state: "unchecked", count: amount, line }] };

/** An excuse for a part of things that are counted as a whole, such as a field of every view. */
export const partlyExcused = (line: string): TallyPart => ({ gaps: [{ state: "excused", count: 0, line }] });

export const unclaimed = (line: string): TallyPart => ({ gaps: [{ state: "unclaimed", count: 0, line }] });

/** Things that were read, and that the command never claims to compare, such as the rows of a log after the other has ended. */
export const unclaimedOf = (amount: number, line: string): TallyPart =>
  amount > 0 && { gaps: [{ state: "unclaimed", count: amount, line }] };

export function sumOf(parts: readonly TallyPart[]): Tally {
  const sum: Tally = { agreed: 0, differs: 0, gaps: [] };
  const gaps = new Map<string, Gap>();
  for (const part of parts) {
    if (!part) continue;
    sum.agreed += part.agreed ?? 0;
    sum.differs += part.differs ?? 0;
    for (const gap of part.gaps ?? []) {
      const key = `${gap.state} ${gap.line}`;
      gaps.set(key, { ...gap, count: gap.count + (gaps.get(key)?.count ?? 0) });
    }
  }
  return { ...sum, gaps: [...gaps.values()] };
}

export function totalsOf({ agreed, differs, gaps }: Tally): Totals {
  const inState = (wanted: Gap["state"]): number =>
    gaps.reduce((sum, gap) => sum + (gap.state === wanted ? gap.count : 0), 0);
  return { agreed, excused: inState("excused"), differs, unchecked: inState("unchecked") };
}

/** What a command was asked to check of one kind. `of` says whose they are, as in "starter on python". */
export interface Asked {
  amount: number;
  noun: string;
  of?: string;
}

/** The tally of `asked` things. Those that no part accounts for are unchecked. */
export function account({ amount, noun, of }: Asked, ...parts: TallyPart[]): Tally {
  const sum = sumOf(parts);
  const left = sum.gaps.reduce((rest, gap) => rest - gap.count, amount - sum.agreed - sum.differs);
  const whose = of === undefined ? "" : `${of}: `;
  // Something that is counted twice could stand in for something that was never looked at.
  if (left < 0) throw new Error(`${whose}${count(-left, noun)} more than ${amount} were accounted for`);
  return sumOf([sum, unchecked(left, `${whose}${count(left, noun)} of ${amount}, which nothing checked`)]);
}

export const passes = ({ differs, unchecked }: Totals): boolean => differs === 0 && unchecked === 0;
