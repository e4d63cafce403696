// Calls whose arguments stand in another order than in the reference's call of the same function.
import { indexBy } from "../../model/index-by.js";
import type { Counterparts } from "./counterparts.js";
import { plainName } from "./source-file.js";
import type { Term } from "./terms.js";

interface Call {
  callee: Term;
  /** The terms that only one of its arguments has, and which that is. */
  places: Map<string, { term: Term; argument: number }>;
}

/** The callee of `min` and `max` is of another kind, and their order does not matter. Nor does that of named arguments. */
function callsIn(terms: readonly Term[]): Call[] {
  return terms.flatMap((callee) => {
    if (callee.kind !== "callee") return [];
    const ends = argumentEnds(callee.line.code, callee.end);
    const placed = terms
      .filter(({ line, end }) => line === callee.line && end > callee.end && end <= (ends.at(-1) ?? 0))
      .map((term) => ({ term, argument: ends.findIndex((end) => term.end <= end) }));
    const isTelling = ({ term, argument }: (typeof placed)[number]): boolean =>
      placed.every((other) => other.term.key !== term.key || other.argument === argument);
    return ends.length > 1
      ? { callee, places: new Map(placed.filter(isTelling).map((one) => [one.term.key, one])) }
      : [];
  });
}

/** Where each argument ends, of the call whose bracket is at `open`, up to the first that has a name. */
function argumentEnds(code: string, open: number): number[] {
  const ends: number[] = [];
  for (let at = open + 1, depth = 0; at < code.length && depth >= 0 && code[open] === "("; at++) {
    const mark = code.charAt(at);
    if (depth === 0 && /^\w=[^=>]/.test(code.slice(at, at + 3))) break;
    depth += Number("([{".includes(mark)) - Number(")]}".includes(mark));
    if (depth < 0 || (depth === 0 && mark === ",")) ends.push(at);
  }
  return ends;
}

const keysInBoth = (a: Call, b: Call): string[] => [...a.places.keys()].filter((key) => b.places.has(key));

/** Two terms that `ours` has in this order, and `theirs` in the other. */
function crossed(theirs: Call, ours: Call): [Term, Term] | undefined {
  const keys = keysInBoth(ours, theirs);
  const isBefore = ({ places }: Call, a: string, b: string): boolean =>
    (places.get(a)?.argument ?? 0) < (places.get(b)?.argument ?? 0);
  for (const first of keys) {
    const second = keys.find((key) => isBefore(ours, first, key) && isBefore(theirs, key, first));
    if (second) return [first, second].map((key) => ours.places.get(key)?.term) as [Term, Term];
  }
  return undefined;
}

/** A call of the port's beside the reference's most like it, and the two terms that are out of order, if any. */
export interface PairedCall {
  theirs: Term;
  ours: Term;
  swapped?: [Term, Term];
}

function pairedCalls({ wanted, given }: Counterparts): PairedCall[] {
  const all = callsIn(wanted);
  return callsIn(given).flatMap((ours) => {
    const namesakes = all.filter(({ callee }) => callee.key === ours.callee.key);
    const most = Math.max(2, ...namesakes.map((theirs) => keysInBoth(theirs, ours).length));
    const nearest = namesakes.filter((theirs) => keysInBoth(theirs, ours).length === most);
    const theirs = nearest.find((one) => !crossed(one, ours)) ?? nearest[0];
    return theirs ? { theirs: theirs.callee, ours: ours.callee, swapped: crossed(theirs, ours) } : [];
  });
}

/** Leaves out a function that takes its parameters in another order, as its first line or all of its calls show. */
export function swappedArguments(all: readonly Counterparts[]): Required<PairedCall>[] {
  const byCallee = indexBy(all.flatMap(pairedCalls), ({ ours }) => [ours.key]);
  return [...byCallee].flatMap(([name, calls]) => {
    const swaps = calls.filter((call): call is Required<PairedCall> => call.swapped !== undefined);
    const isDeclaredSo = swaps.some(({ ours }) => plainName(ours.line.defines ?? "") === name);
    return isDeclaredSo || (swaps.length > 1 && swaps.length === calls.length) ? [] : swaps;
  });
}
