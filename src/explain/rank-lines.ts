import { count } from "../model/words.js";
import { plainName } from "../source/outline.js";
import type { SourceLine } from "../source/source-file.js";
import { addCount, type Counts } from "../trace/counts/counts.js";
import { packageOf, timesFinished, timesRun } from "../trace/sources.js";
import { type Clue, cluesOf, fieldsOf, linesAt, type Symptoms } from "./clues.js";
import type { ValueEvidence } from "./first-values.js";
import type { Influence, Influences, StepKnowledge } from "./influences.js";

/** One scenario's first step that went wrong. */
export interface FailingStep {
  counts: Counts;
  symptoms: Symptoms;
}

export interface Spectrum {
  steps: FailingStep[];
  /** Of all the steps that agreed, of which there are `agreeingSteps`. */
  agreeing: Counts;
  agreeingSteps: number;
  /** What a request runs that the engine declines: its protocol loop. */
  loop: Counts;
  /** Lines that have changed since the engine last agreed. */
  changed?: (line: SourceLine) => boolean;
  /** Whether that is by a commit, and not by another copy of the source. */
  isByCommit?: boolean;
  /** Of the first step. */
  values?: ValueEvidence;
}

export interface RankedLine {
  line: SourceLine;
  /** The line itself, or for a constant one that reads it. */
  runner: SourceLine;
  score: number;
  /** A line that ran and has changed comes before all others. */
  isChanged: boolean;
  why: string;
}

interface Reach {
  weight: number;
  why: string;
  /** The last line on the way here that ran. A constant is as suspect as the line that reads it. */
  through?: SourceLine;
}

/** These, and the weights of clues and influences, were set on real bugs that no published figure is scored on. */
const TUNING = {
  /** How much the first values count beside all other clues, and what is left of those clues, in a wholly close port. */
  lead: 4,
  clue: 0.1,
  /** What is left of a first value's weight for the lines that have a say in it. */
  carries: 0.5,
  /** For a line that ran between the last value that agrees and the first that differs. */
  between: 2,
  /** What a line that bears on no clue still gets. */
  floor: 0.05,
  /** The power of a line's rarity. */
  rarity: 0.48,
  /** For a function's first line, and for a line in no function. */
  header: 0.3,
  outside: 0.5,
  /** The power of the weight of all the lines of its function. */
  company: 0.3,
  /** For each better line of the same function. */
  crowding: 0.85,
};
const MIN_WEIGHT = 0.08;

/** How strongly each line bears on a clue: the best product of weights along any chain of influences. */
function reachOf(
  { starts, carries = 1 }: Clue,
  on: (line: SourceLine) => Influence[],
  step: StepKnowledge,
): Map<SourceLine, Reach> {
  const reached = new Map<SourceLine, Reach>();
  const pending = new Set<SourceLine>();
  const offer = (line: SourceLine, reach: Reach): void => {
    if (reach.weight < MIN_WEIGHT || reach.weight <= (reached.get(line)?.weight ?? 0)) return;
    reached.set(line, { ...reach, through: step.ran(line) ? line : reach.through });
    pending.add(line);
  };
  for (const { line, weight, why } of starts) {
    const isNear = step.ran(line) || (line.header !== undefined && step.ran(line.header));
    offer(line, { weight: weight * (isNear ? 1 : 0.6), why });
  }
  const begun = new Set(pending);
  for (const line of pending) {
    pending.delete(line);
    const { weight: own, through } = reached.get(line) as Reach;
    const weight = own * (begun.has(line) ? carries : 1);
    const place = line.defines ? "" : ` (line ${line.number})`;
    for (const [other, share, how] of on(line)) {
      if (weight * share <= (reached.get(other)?.weight ?? 0)) continue;
      const told = how.replace(/\bit\b/, `line ${line.number}`);
      const why = told === how && other.file === line.file ? `${how}${place}` : told;
      offer(other, { weight: weight * share, why, through });
    }
  }
  return reached;
}

/** How strongly each line bears on all of a step's clues, from 0 to 1. */
export function relevanceOf(
  { counts, symptoms }: FailingStep,
  code: Influences,
  clues = cluesOf(symptoms, code),
): Map<SourceLine, Reach> {
  const differing = fieldsOf(symptoms);
  const shown = new Set(symptoms.shown.map(plainName));
  const step: StepKnowledge = {
    ran: (line) => timesRun(counts, line) > 0,
    agrees: (name) => shown.has(name) && !differing.has(name),
  };
  const known = new Map<SourceLine, Influence[]>();
  const on = (line: SourceLine): Influence[] => {
    const influences = known.get(line) ?? code.on(line, step);
    known.set(line, influences);
    return influences;
  };
  const total = clues.reduce((sum, { weight }) => sum + weight, 0);
  const [relevance, best] = [new Map<SourceLine, Reach>(), new Map<SourceLine, number>()];
  for (const clue of clues) {
    for (const [line, reach] of reachOf(clue, on, step)) {
      const before = relevance.get(line);
      const leads = reach.weight > (best.get(line) ?? 0);
      if (leads) best.set(line, reach.weight);
      const weight = (before?.weight ?? 0) + (reach.weight * clue.weight) / total;
      relevance.set(line, { ...(leads || !before ? reach : before), weight });
    }
  }
  return relevance;
}

function roomForMistakes(line: SourceLine): number {
  if (line.defines && line.children.length > 0) return TUNING.header;
  return (line.header ? 1 : TUNING.outside) * (packageOf(line.file.path) ? 0.7 : 1);
}

/** From 0 to 1: how much a line's running sets the failing steps apart from those that agreed. */
function rarityOf({ steps, agreeing, agreeingSteps }: Spectrum, line: SourceLine): { rarity: number; agreed: number } {
  const [rarest] = [timesRun, timesFinished]
    .map((times) => {
      const runs = steps.map(({ counts }) => times(counts, line)).filter((ran) => ran > 0);
      const perStep = runs.reduce((sum, ran) => sum + ran, 0) / runs.length || 1;
      // Only the total of the agreeing steps is counted, so their number is told from how often one step runs the line.
      const agreed = Math.min(agreeingSteps, Math.ceil(times(agreeing, line) / perStep));
      const failed = runs.length || (times === timesRun ? 1 : 0);
      return { rarity: failed && (failed / (failed + agreed)) ** TUNING.rarity, agreed };
    })
    .sort((a, b) => b.rarity - a.rarity);
  return rarest as { rarity: number; agreed: number };
}

/**
 * A function with many suspect lines is likelier to hold the fault than a wrapper with one. But whoever opens it at its best
 * line sees its other lines too, so those make room for other functions.
 */
function inOrder(ranked: readonly RankedLine[]): RankedLine[] {
  const byRank = (a: RankedLine, b: RankedLine): number =>
    Number(b.isChanged) - Number(a.isChanged) || b.score - a.score;
  const placeOf = (line: SourceLine): SourceLine => line.header ?? line.parent ?? line;
  const [weights, listed] = [new Map<SourceLine, number>(), new Map<SourceLine, number>()];
  for (const { line, score } of ranked) addCount(weights, placeOf(line), Math.sqrt(score));
  const weighed = ranked.toSorted(byRank).map((one) => {
    const weight = Math.max(...[one.line, one.runner].map((line) => weights.get(placeOf(line)) ?? 0));
    const better = listed.get(placeOf(one.line)) ?? 0;
    addCount(listed, placeOf(one.line), 1);
    return { ...one, score: one.score * weight ** TUNING.company * TUNING.crowding ** better };
  });
  return weighed.sort(byRank);
}

/** The lines that may be at fault, best first. */
export function rankLines(spectrum: Spectrum, code: Influences): RankedLine[] {
  const { steps, loop, changed, isByCommit = true, values } = spectrum;
  const starts = (values?.leads ?? []).flatMap(({ weight, why, ...place }) =>
    linesAt([place], code).map((line) => ({ line, weight, why })),
  );
  const byValues = steps[0] && relevanceOf(steps[0], code, [{ weight: 1, carries: TUNING.carries, starts }]);
  const [between, closeness] = [new Set(linesAt(values?.between ?? [], code)), values?.closeness ?? 0];
  const relevances = steps.map((step) => relevanceOf(step, code));
  const ranked = code.lines.flatMap((line): RankedLine[] => {
    const reaches = relevances.map((relevance) => relevance.get(line));
    const valued = byValues?.get(line);
    const reach = valued && valued.weight > 0.1 ? valued : (reaches.find(Boolean) ?? valued);
    const runner = line.header ? line : (reach?.through ?? line);
    const ranIn = steps.filter(
      ({ counts }, i) => timesRun(counts, line.header ? line : ((reaches[i] ?? valued)?.through ?? line)) > 0,
    ).length;
    if (ranIn === 0 || (timesRun(loop, line) > 0 && line.header && !reach)) return [];
    const relevance = reaches.reduce((sum, one) => sum + (one?.weight ?? 0), 0) / steps.length;
    const { rarity, agreed } = rarityOf(spectrum, runner);
    const isChanged = changed?.(line) === true;
    const score =
      (ranIn / steps.length) *
      rarity *
      (TUNING.floor + relevance * TUNING.clue ** closeness + TUNING.lead * closeness * (valued?.weight ?? 0)) *
      (between.has(line) ? TUNING.between ** closeness : 1) *
      roomForMistakes(line);
    const here = steps.length > 1 ? `${ranIn} of ${count(steps.length, "failing step")}` : "this step";
    const ran = agreed === 0 ? `first ran in ${here}` : `ran in ${here}, and in about ${count(agreed, "other")}`;
    const why = [
      isChanged && (isByCommit ? "changed since the reference's commit" : "is not so in the second engine's copy"),
      reach?.why,
      line.header && ran,
    ]
      .filter(Boolean)
      .join("; ");
    return [{ line, runner, score, isChanged, why: why || ran }];
  });
  return inOrder(ranked);
}
