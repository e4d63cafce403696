// A line of the port and one of the reference that ran equally often in all that agreed are twins, whatever they say.
import { indexBy } from "../model/index-by.js";
import type { SourceLine } from "../source/source-file.js";
import type { Counts } from "../trace/counts/counts.js";
import { timesFinished, timesRun } from "../trace/sources.js";
import type { CountedStep } from "./compare-calls.js";

/** How often a line ran in a step, and how often its twin did. */
export interface Runs {
  actual: number;
  expected: number;
}

/** A line that both engines came to equally often, and left by different ways. */
export interface Fork {
  line: SourceLine;
  /** The line after it that shows this, and its runs. */
  shownBy: SourceLine;
  runs: Runs;
}

/** Where the port took another way through a step than the reference. */
export interface Ways {
  forks: Fork[];
  /** The lines that ran another number of times than their twins. */
  astray: Set<SourceLine>;
}

type Times = (counts: Counts, line: SourceLine) => number;
type RunsOf = (line: SourceLine, times?: Times) => Runs | undefined;

/** Counts that take fewer bits to write down are alike by chance. */
const MIN_BITS = 7;

const differ = (runs: Runs | undefined): runs is Runs => runs !== undefined && runs.actual !== runs.expected;
const inFunctions = (step?: CountedStep): SourceLine[] => step?.code.lines.filter(({ header }) => header) ?? [];

function lineBefore(line: SourceLine): SourceLine | undefined {
  const siblings = line.parent?.children ?? [];
  return siblings[siblings.indexOf(line) - 1] ?? line.parent;
}

function forkBefore(line: SourceLine, runsOf: RunsOf): Fork | undefined {
  const isReachedAlike = (one: SourceLine | undefined): boolean => {
    const runs = one && runsOf(one);
    return runs !== undefined && runs.actual > 0 && runs.actual === runs.expected;
  };
  if (line.defines) return undefined;
  const [begun, finished] = [runsOf(line), runsOf(line, timesFinished)];
  if (!differ(begun))
    return differ(finished) && isReachedAlike(line) ? { line, shownBy: line, runs: finished } : undefined;
  const before = lineBefore(line) as SourceLine;
  // Some tools count a loop's line once, and others at each round.
  const isInLoop = before === line.parent && before.does.has("loop") && !runsOf(before);
  if (!isReachedAlike(isInLoop ? lineBefore(before) : before)) return undefined;
  const decides = before.does.has("condition") || before.does.has("loop");
  if (!decides && !line.does.has("loop")) return undefined;
  return { line: decides ? before : line, shownBy: line, runs: begun };
}

/** For each of the steps, which both lists have in the same order. */
export function compareLines(expected: readonly CountedStep[], actual: readonly CountedStep[]): Ways[] {
  const historyOf = (steps: readonly CountedStep[], line: SourceLine, times: Times): number[] =>
    steps.map(({ earlier }) => times(earlier, line));
  const byHistory = indexBy(
    inFunctions(expected[0]).flatMap((line) => [timesRun, timesFinished].map((times) => ({ line, times }))),
    ({ line, times }) => [String(historyOf(expected, line, times))],
  );
  return expected.map(({ counts: theirs }, i) => {
    const step = actual[i] as CountedStep;
    const runsByHistory = new Map(
      Array.from(byHistory, ([history, twins]) => [
        history,
        new Set(twins.map(({ line, times }) => times(theirs, line))),
      ]),
    );
    const runsOf: RunsOf = (line, times = timesRun) => {
      const history = historyOf(actual, line, times);
      const bits = [...new Set(history)].reduce((sum, runs) => sum + Math.log2(1 + runs), 0);
      const inTwins = bits < MIN_BITS ? undefined : runsByHistory.get(String(history));
      const ran = times(step.counts, line);
      return inTwins && { actual: ran, expected: inTwins.has(ran) ? ran : ([...inTwins][0] as number) };
    };
    const lines = inFunctions(step);
    const astray = new Set(lines.filter((line) => differ(runsOf(line))));
    return { astray, forks: lines.flatMap((line) => forkBefore(line, runsOf) ?? []) };
  });
}
