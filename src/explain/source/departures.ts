// Where one function's terms depart from those of another that should mean the same.
import { basename } from "node:path";
import { diffArrays } from "diff";
import { clip } from "../../model/words.js";
import { addCount } from "../coverage/counts.js";
import type { Counterparts } from "./counterparts.js";
import { factsOf } from "./line-facts.js";
import type { SourceLine } from "./source-file.js";
import { swappedArguments } from "./swapped-arguments.js";
import { keysOf, type Term, termsOf } from "./terms.js";

export interface Departure {
  line: SourceLine;
  /** How unlike a mere difference of idiom it is, from 0 to 1. */
  weight: number;
  why: string;
  /** The reference's line, where the port has nothing in its place. */
  missing?: SourceLine;
}

/** Terms that only one side has, between runs of those that both have. */
interface Gap {
  wanted: Term[];
  given: Term[];
  before: Term[];
  after: Term[];
  /** The reference's term that is the first of `after`. */
  theirNext?: Term;
}

/** Set on the tuning half of the generated faults in bench/. An operator or a number in another's place is 1. */
const WEIGHTS = {
  name: 0.3,
  amid: 0.6,
  far: 0.3,
  added: 0.5,
  swapped: 0.7,
  arguments: 1,
  inverse: 0.3,
  statement: 0.5,
};
const [MAX_SMALL, MAX_EDITS] = [3, 600];

/** With fewer terms in common around it, a gap may be two unlike places laid side by side. */
const ENOUGH_IN_COMMON = 6;
/** A function with more unmatched terms was rewritten, and a gap there with fewer in common says nothing. */
const REWRITTEN = { terms: 30, share: 0.4, inCommon: 4 };

const INVERSES = new Set(["== !=", "!= ==", "< >=", ">= <", "> <=", "<= >"]);
const COMMUTES = /^([+*&|^]|[=!]=|&&|\|\|)$/;

const leaves = (line: SourceLine): boolean => [line, ...line.children.slice(0, 1)].some((one) => factsOf(one).exits);
const chooses = ({ code }: SourceLine): boolean => /\b(if|elif|elseif|while)\b| \? /.test(code);
const comparisons = (line: SourceLine): number =>
  termsOf(line).filter(({ kind }) => kind === "comparison").length +
  Number(/\b(if|while) let\b|\blet\b.*\belse\b/.test(line.code));
const computes = ({ kind }: Term): boolean => kind !== "name" && kind !== "callee" && kind !== "text";
const quoted = (...terms: Term[]): string => `\`${clip(terms.map(({ text }) => text).join(" "), 30)}\``;
export const placeOf = ({ line }: { line: SourceLine }): string =>
  `the reference's ${basename(line.file.path)}:${line.number}`;

function gapsBetween(wanted: Term[], given: Term[]): Gap[] {
  const gaps: Gap[] = [];
  let [i, j, before] = [0, 0, [] as Term[]];
  let open: Gap | undefined;
  for (const { count, added, removed } of diffArrays(keysOf(wanted), keysOf(given), { maxEditLength: MAX_EDITS }) ??
    []) {
    if (added || removed) {
      open ??= { wanted: [], given: [], before, after: [] };
      if (gaps.at(-1) !== open) gaps.push(open);
      if (added) open.given = given.slice(j, j + count);
      else open.wanted = wanted.slice(i, i + count);
    } else {
      before = given.slice(j, j + count);
      if (open) [open.after, open.theirNext] = [before, wanted[i]];
      open = undefined;
    }
    if (!added) i += count;
    if (!removed) j += count;
  }
  return gaps;
}

/** Terms that one side has before a few others on their line, and the other side after them. */
function swapped(gap: Gap, next: Gap | undefined, hasMoved: (term: Term) => boolean): Departure | undefined {
  if (!next || gap.after.length > 2 * MAX_SMALL) return undefined;
  const was = [...gap.wanted, ...next.wanted].filter(hasMoved);
  const is = [...gap.given, ...next.given].filter(hasMoved);
  const [[theirs], [ours], both] = [was, is, [...was, ...is, ...gap.after]];
  if (!theirs || !ours || String(keysOf(was).sort()) !== String(keysOf(is).sort())) return undefined;
  // `a.f(b)` is another way to write `f(a, b)`.
  const isHarmless = both.some(({ key, kind }) => COMMUTES.test(key) || /callee|rounding|extreme/.test(kind));
  // Python's `a if b else c` and `a for a in b` have their own order.
  const isInverted = [ours, theirs].some(({ line }) => /\S\s(for|if\s.*\selse)\s/.test(line.code));
  if (isHarmless || isInverted || ours.line.defines || [...is, ...gap.after].some(({ line }) => line !== ours.line))
    return undefined;
  return {
    line: ours.line,
    weight: WEIGHTS.swapped,
    why: `has ${quoted(ours)} in another place than ${placeOf(theirs)}`,
  };
}

/** One term in the place of another of its kind. */
function replaced(gap: Gap, was: Term[], is: Term[]): Departure | undefined {
  const size = Math.max(gap.wanted.length, gap.given.length);
  for (const ours of size === 1 ? is : is.filter(computes)) {
    const theirs = was.find(({ kind }) => kind === ours.kind);
    // `if (a != b) continue` is another way to write `if (a == b) …`.
    if (
      !theirs ||
      (ours.line.defines && !computes(ours)) ||
      (INVERSES.has(`${theirs.key} ${ours.key}`) && leaves(theirs.line) !== leaves(ours.line))
    )
      continue;
    const among = size <= MAX_SMALL ? WEIGHTS.amid : WEIGHTS.far;
    const mayBeTurned = INVERSES.has(`${theirs.key} ${ours.key}`) && chooses(theirs.line) !== chooses(ours.line);
    const weight = (size > 1 ? among : computes(ours) ? 1 : WEIGHTS.name) * (mayBeTurned ? WEIGHTS.inverse : 1);
    return { line: ours.line, weight, why: `has ${quoted(ours)} where ${placeOf(theirs)} has ${quoted(theirs)}` };
  }
  return undefined;
}

/** A negation, a rounding or a number with its operator, that only one side has. */
function addedOrLost(
  { wanted, given, before, after, theirNext }: Gap,
  [theirs]: Term[],
  [ours]: Term[],
): Departure | undefined {
  const terms = [...wanted, ...given];
  const isWhole = terms.some(
    ({ kind }) =>
      kind === "sign" || kind === "rounding" || (kind === "number" && terms.some((other) => other.kind !== kind)),
  );
  if (terms.length > MAX_SMALL || !terms.every(computes) || !isWhole || (theirs && ours)) return undefined;
  // `not rooms` is another way to write `rooms.length == 0`, and `if (!a) return` to write `if (a) …`.
  const [theirLine, ourLine] = [theirs ?? theirNext, ours ?? after[0]].map((term) => term?.line);
  const isRecast = [comparisons, leaves].some((of) => theirLine && ourLine && of(theirLine) !== of(ourLine));
  if (((theirs ?? ours)?.key === "!" && isRecast) || /^[=!]=,0$/.test(String(keysOf(terms)))) return undefined;
  if (ours)
    return { line: ours.line, weight: WEIGHTS.added, why: `has ${quoted(...given)}, which the reference has not` };
  const beside = theirs?.kind === "sign" || theirs?.kind === "rounding" ? after[0] : before.at(-1);
  return (
    theirs &&
    beside && { line: beside.line, weight: WEIGHTS.added, why: `lacks the ${quoted(...wanted)} of ${placeOf(theirs)}` }
  );
}

/** A statement of the reference that does something, with nothing in its place. */
function lostStatement({ wanted, given, before }: Gap, was: Term[], all: Term[]): Departure | undefined {
  const line = before.at(-1)?.line;
  const lost = was.find(({ line: theirs }) => {
    const { sets, declares, calls, exits } = factsOf(theirs);
    const acts =
      exits ||
      sets.size > declares.size ||
      (declares.size === 0 && calls.size > 0) ||
      /[-+*/]=|\+\+|--/.test(theirs.code);
    const size = all.filter((term) => term.line === theirs).length;
    return (
      acts &&
      theirs.header &&
      !theirs.defines &&
      !/[,({]\s*$/.test(theirs.code) &&
      wanted.length >= size &&
      was.length * 2 >= size
    );
  });
  if (!lost || !line || given.length > 0) return undefined;
  const why = `is where ${placeOf(lost)} goes on with \`${clip(lost.line.text.trim(), 50)}\``;
  return { line, weight: WEIGHTS.statement, why, missing: lost.line };
}

function departuresIn({ wanted, given }: Counterparts): Departure[] {
  // A term that both have equally often has only moved.
  const [ours, theirs] = [new Map<string, number>(), new Map<string, number>()];
  for (const { key } of given) addCount(ours, key, 1);
  for (const { key } of wanted) addCount(theirs, key, 1);
  const surplus = ({ key }: Term): number => (ours.get(key) ?? 0) - (theirs.get(key) ?? 0);
  const gaps = gapsBetween(wanted, given);
  const unmatched = gaps.reduce((sum, gap) => sum + gap.wanted.length + gap.given.length, 0);
  const isRewritten = unmatched > Math.max(REWRITTEN.terms, REWRITTEN.share * (wanted.length + given.length));
  return gaps.flatMap((gap, at) => {
    const inCommon = gap.before.length + gap.after.length;
    if (isRewritten && inCommon < REWRITTEN.inCommon) return [];
    const [was, is] = [gap.wanted.filter((term) => surplus(term) < 0), gap.given.filter((term) => surplus(term) > 0)];
    const found =
      swapped(gap, gaps[at + 1], (term) => surplus(term) === 0) ??
      replaced(gap, was, is) ??
      addedOrLost(gap, was, is) ??
      lostStatement(gap, was, wanted);
    return found ? { ...found, weight: found.weight * Math.min(1, inCommon / ENOUGH_IN_COMMON) } : [];
  });
}

export function departuresOf(all: readonly Counterparts[]): Departure[] {
  const swaps = swappedArguments(all).map(({ theirs, ours, swapped: [first, second] }) => ({
    line: ours.line,
    weight: WEIGHTS.arguments,
    why: `gives ${ours.text} ${quoted(first)} before ${quoted(second)}, unlike ${placeOf(theirs)}`,
  }));
  return [...swaps, ...all.flatMap(departuresIn)];
}
