import { count } from "../model/words.js";
import { plainName } from "../source/outline.js";
import type { SourceLine } from "../source/source-file.js";
import { addCount, type Counts } from "../trace/counts/counts.js";
import { packageOf, timesFinished, timesRun } from "../trace/sources.js";
import { type Clue, cluesOf, fieldsOf, linesAt, type Symptoms } from "./clues.js";
import type { CountedStep } from "./compare-calls.js";
import type { ValueEvidence } from "./first-values.js";
import type { Influence, Influences, StepKnowledge } from "./influences.js";

/** One scenario's first step that went wrong. */
export interface FailingStep {
  counts: Counts;
  /** Of the whole play before it. */
  earlier: Counts;
  symptoms: Symptoms;
  /** Functions, by plain name, in which the reference does what the clues point to. */
  inReference?: Map<string, number>;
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

/** These, and the weights of clues and influences, were set on the tuning half of the generated faults in bench/. */
export const TUNING = {
  lead: 4,
  close: 1,
  direct: 1,
  carries: 0.6,
  between: 2,
  agreeing: 0.4,
  later: 0.3,
  /** What a line that bears on no clue still gets. */
  floor: 0.05,
  /** The powers of a line's rarity, of the share of failing steps that ran it, and of its bearing on a clue. */
  rarity: 0.48,
  share: 2,
  power: 1.4,
  /** For a line that ran only before the step, and for being in a function that the reference's own clues point to. */
  unrun: 0.15,
  reference: 0.3,
  /** For a line that ran another number of times than in the reference, which more likely follows from the fault. */
  astray: 0.6,
  /** For a line that only passes arguments, for one that only hands a value on, and beyond that for a function's first line. */
  passes: 0.9,
  plain: 0.6,
  header: 0.4,
  /** The power of the weight of all the lines of its function. */
  company: 0.18,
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
  { counts, symptoms }: Pick<FailingStep, "counts" | "symptoms">,
  code: Influences,
  clues = cluesOf(symptoms, code, counts),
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
      const weight = (before?.weight ?? 0) + (reach.weight ** TUNING.power * clue.weight) / total;
      relevance.set(line, { ...(leads || !before ? reach : before), weight });
    }
  }
  return relevance;
}

/** A line that only hands a value on has less room for a mistake than one that computes or decides. */
function roomForMistakes(line: SourceLine): number {
  const computes = line.does.has("computes") || line.does.has("condition");
  if (line.defines && line.children.length > 0) return TUNING.header * TUNING.plain;
  return (computes ? 1 : line.calls.size > 0 ? TUNING.passes : TUNING.plain) * (packageOf(line.file.path) ? 0.7 : 1);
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
  const { steps, loop, changed, values } = spectrum;
  const starts = (values?.leads ?? []).flatMap(({ weight, why, ...place }) =>
    linesAt([place], code).map((line) => ({ line, weight, why })),
  );
  const byValues = steps[0] && relevanceOf(steps[0], code, [{ weight: 1, carries: TUNING.carries, starts }]);
  const [between, agreeing, later] = [values?.between, values?.agreeing, values?.later].map(
    (places) => new Set(linesAt(places ?? [], code)),
  );
  const reliance = (values?.closeness ?? 0) ** TUNING.close;
  const relevances = steps.map((step) => relevanceOf(step, code));
  const ranked = code.lines.flatMap((line): RankedLine[] => {
    const reaches = relevances.map((relevance) => relevance.get(line));
    const valued = byValues?.get(line);
    const reach = valued && valued.weight > 0.1 ? valued : (reaches.find(Boolean) ?? valued);
    const runner = line.header ? line : (reach?.through ?? line);
    const presences = steps.map(({ counts, earlier }, i) => {
      const own = line.header ? line : ((reaches[i] ?? valued)?.through ?? line);
      if (timesRun(counts, own) > 0) return 1;
      // What it set in an earlier step may only now have come into view.
      return (reaches[i] ?? valued) && (!line.header || timesRun(earlier, line) > 0) ? TUNING.unrun : 0;
    });
    const ranIn = presences.filter((presence) => presence === 1).length;
    if (presences.every((presence) => presence === 0) || (timesRun(loop, line) > 0 && line.header && !reach)) return [];
    const name = plainName(line.header?.defines ?? "");
    const mean = (of: (i: number) => number): number => steps.reduce((sum, _, i) => sum + of(i), 0) / steps.length;
    const relevance = mean(
      (i) => (reaches[i]?.weight ?? 0) + TUNING.reference * (steps[i]?.inReference?.get(name) ?? 0),
    );
    const { rarity, agreed } = rarityOf(spectrum, runner);
    const isChanged = ranIn > 0 && changed?.(line) === true;
    const score =
      mean((i) => presences[i] as number) ** TUNING.share *
      rarity *
      (TUNING.floor + relevance + TUNING.lead * reliance * (valued?.weight ?? 0)) *
      (between?.has(line) ? TUNING.between ** reliance : 1) *
      (agreeing?.has(line) ? TUNING.agreeing ** reliance : 1) *
      (later?.has(line) ? TUNING.later ** reliance : 1) *
      roomForMistakes(line) *
      TUNING.astray ** mean((i) => Number(steps[i]?.symptoms.ways?.astray.has(runner) ?? false));
    const here = steps.length > 1 ? `${ranIn} of ${count(steps.length, "failing step")}` : "this step";
    const ran =
      ranIn === 0
        ? "ran only earlier"
        : agreed === 0
          ? `first ran in ${here}`
          : `ran in ${here}, and in about ${count(agreed, "other")}`;
    const why = [isChanged && "changed since the reference's commit", reach?.why, line.header && ran]
      .filter(Boolean)
      .join("; ");
    return [{ line, runner, score, isChanged, why: why || ran }];
  });
  return inOrder(ranked);
}

/** The functions in which the reference comes nearest to what went wrong. The port's own may lack that very line. */
export function functionsToBlame(step: CountedStep, symptoms: Symptoms): Map<string, number> {
  const weights = new Map<string, number>();
  for (const [line, { weight }] of relevanceOf({ counts: step.counts, symptoms }, step.code)) {
    const name = plainName(line.header?.defines ?? "");
    if (name && timesRun(step.counts, line) > 0) weights.set(name, Math.max(weight, weights.get(name) ?? 0));
  }
  return weights;
}
