import type { CallDifference } from "../model/evidence.js";
import { plainName } from "../source/outline.js";
import { addCount, type Counts } from "../trace/counts/counts.js";
import { timesCalled, timesFinished } from "../trace/sources.js";
import type { Influences } from "./influences.js";

const MAX_LISTED = 12;

/** One engine's code, and what it ran in a step and before. */
export interface CountedStep {
  code: Influences;
  counts: Counts;
  earlier: Counts;
  /** Whether it is the start of its scenario, so that no step has agreed yet. */
  isStart: boolean;
}

function callsByName({ code }: CountedStep, counts: Counts): Map<string, number> {
  const calls = new Map<string, number>();
  for (const line of code.lines) if (line.defines) addCount(calls, plainName(line.defines), timesCalled(counts, line));
  return calls;
}

/** How often each function calls the one named. Only some tools count that, and otherwise the calling line's count stands in. */
function callersOf({ code, counts }: CountedStep, name: string): Map<string, number> {
  const callers = new Map<string, number>();
  const callee = code.functionsNamed(name)[0]?.defines;
  for (const line of code.callersOf(name)) {
    const sites = counts.get(line.file.path)?.sites;
    const times = sites?.size ? (sites.get(`${line.number} ${callee}`) ?? 0) : timesFinished(counts, line);
    addCount(callers, plainName(line.header?.defines ?? ""), times);
  }
  return callers;
}

/** The callers in which the two differ, where that adds up to the whole difference. */
function callersToBlame(expected: CountedStep, actual: CountedStep, name: string, gap: number): string[] | undefined {
  const [wanted, given] = [callersOf(expected, name), callersOf(actual, name)];
  const gapOf = (caller: string): number => (given.get(caller) ?? 0) - (wanted.get(caller) ?? 0);
  const callers = [...new Set([...wanted.keys(), ...given.keys()])].filter((caller) => gapOf(caller) !== 0);
  const addsUp =
    callers.every((caller) => gapOf(caller) * gap > 0) &&
    callers.reduce((sum, caller) => sum + gapOf(caller), 0) === gap;
  const names = callers.flatMap((caller) => actual.code.functionsNamed(caller)[0]?.defines ?? []);
  return addsUp && names.length === callers.length ? names : undefined;
}

/** Whether the two have so few names of functions in common that those may be chance. */
function wereWrittenApart(expected: CountedStep, actual: CountedStep): boolean {
  const [wanted, given] = [new Set(expected.code.functionNames), actual.code.functionNames];
  return given.filter((name) => wanted.has(name)).length < 0.5 * Math.min(wanted.size, given.length);
}

/** The one function of a plain name, as it is spelled. A name that several have, as `new` or `len`, pairs nothing. */
function onlyNamed({ code }: CountedStep, name: string): string | undefined {
  const [first, second] = code.functionsNamed(name);
  return second || /^__|^(new|init|constructor)$/i.test(first?.defines ?? "") ? undefined : first?.defines;
}

/**
 * The functions of like name that the two engines ran a different number of times in a step. `agreeing` has what both ran in
 * other steps: a function that ran unequally there is only written differently.
 */
export function compareCalls(
  expected: CountedStep,
  actual: CountedStep,
  agreeing: readonly [Counts, Counts][] = [[expected.earlier, actual.earlier]],
): CallDifference[] {
  const [wanted, given] = [callsByName(expected, expected.counts), callsByName(actual, actual.counts)];
  const [wantedBefore, givenBefore] = [expected, actual].map((step, side) =>
    agreeing.map((both) => callsByName(step, both[side] as Counts)),
  ) as [Map<string, number>[], Map<string, number>[]];
  const areApart = wereWrittenApart(expected, actual);
  const differences = [...given].flatMap(([name, b]): CallDifference[] => {
    const [a = b, defined] = [wanted.get(name), onlyNamed(expected, name) && onlyNamed(actual, name)];
    const agreedBefore = wantedBefore.every((calls, i) => (calls.get(name) ?? 0) === (givenBefore[i]?.get(name) ?? 0));
    if (a === b || !defined || !agreedBefore) return [];
    // Where few names are shared, one means little until both have used it alike in play.
    if (areApart && (actual.isStart || !wantedBefore.some((calls) => calls.get(name)))) return [];
    return [{ function: defined, expected: a, actual: b, from: callersToBlame(expected, actual, name, b - a) }];
  });
  const gap = (call: CallDifference): number => Math.abs(call.expected - call.actual);
  return differences.sort((a, b) => gap(a) - gap(b)).slice(0, MAX_LISTED);
}
