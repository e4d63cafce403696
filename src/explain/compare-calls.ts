import type { CallDifference } from "../model/evidence.js";
import { plainName } from "../source/outline.js";
import { addCount, type Counts } from "../trace/counts/counts.js";
import { packageOf, timesCalled, timesFinished } from "../trace/sources.js";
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
export function wereWrittenApart(expected: CountedStep, actual: CountedStep): boolean {
  const [wanted, given] = [new Set(expected.code.functionNames), actual.code.functionNames];
  return given.filter((name) => wanted.has(name)).length < 0.5 * Math.min(wanted.size, given.length);
}

/** The functions of like name that the two engines ran a different number of times in a step. */
export function compareCalls(expected: CountedStep, actual: CountedStep): CallDifference[] {
  const [wanted, given] = [callsByName(expected, expected.counts), callsByName(actual, actual.counts)];
  const [wantedBefore, givenBefore] = [callsByName(expected, expected.earlier), callsByName(actual, actual.earlier)];
  const names = [...new Set([...given.keys(), ...wanted.keys()])];
  const isShared = (name: string): boolean => wanted.has(name) && given.has(name);
  const shared = names.filter(isShared).length;
  // Where the two have much the same functions, one that only one side has is news. Otherwise it is a helper.
  const areAlike = shared >= 0.8 * names.length;
  const areApart = wereWrittenApart(expected, actual);
  const differences = names.flatMap((name): CallDifference[] => {
    const [a, b] = [wanted.get(name) ?? 0, given.get(name) ?? 0];
    // A function that the two used differently while they still agreed is only written differently.
    const agreedBefore = (wantedBefore.get(name) ?? 0) === (givenBefore.get(name) ?? 0);
    // But one of the port's own that it has never run may be what it forgot to call.
    const isOwn = actual.code.functionsNamed(name).some(({ file }) => !packageOf(file.path));
    const isForgotten = isOwn && b === 0 && !givenBefore.get(name);
    if (a === b || !(agreedBefore || isForgotten) || !(areAlike || isShared(name))) return [];
    // Where few names are shared, one means little until both have used it alike in play.
    if (areApart && (actual.isStart || !agreedBefore || !wantedBefore.get(name))) return [];
    const defined = (actual.code.functionsNamed(name)[0] ?? expected.code.functionsNamed(name)[0])?.defines as string;
    return [{ function: defined, expected: a, actual: b, from: callersToBlame(expected, actual, name, b - a) }];
  });
  const gap = (call: CallDifference): number => Math.abs(call.expected - call.actual);
  return differences.sort((a, b) => gap(a) - gap(b)).slice(0, MAX_LISTED);
}
