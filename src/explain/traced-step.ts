// Traces a failing step on both engines, with steps that agreed to hold it against.
import type { Scenario } from "../model/scenario.js";
import type { Plan } from "../model/step.js";
import { type LiveEngine, withOptions } from "../play/engine.js";
import { movesOf } from "../play/plan.js";
import { insertAt, probe } from "../play/plan-edits.js";
import { planUpTo, type Stretch } from "../play/stretch.js";
import { NoEvidence } from "../trace/no-evidence.js";
import type { Segment, Window } from "../trace/recorder.js";
import type { TracedEngine } from "../trace/traced-engine.js";
import { firstUnlike, type Recording, type Sign, signsOf, type Tracer } from "../trace/tracer.js";

/** Steps that agreed are taken from before the failing one, and from the beginnings of this many other plays. */
const [MAX_OWN_STEPS, MAX_OTHER_PLAYS, MAX_OTHER_STEPS] = [60, 6, 25];
const TRIES = 6;
const MAX_AGREEING_BYTES = 12_000_000;

export interface TracedSide {
  traced: TracedEngine;
  /** What ran as the process started. */
  loading: Segment[];
  /** Those of the steps that agreed, and then those of the failing step and of a look after it. */
  segments: Segment[];
}

export interface TracedStep {
  /** The reference's, and the port's. */
  sides: [TracedSide, TracedSide];
  /** The positions of the first segment of the failing play, and of the first of the failing step. */
  own: number;
  failing: number;
}

/** What is known of the rest of the suite. */
export interface Surroundings {
  passing: readonly Scenario[];
  /** The moves of the scenario's other calls that differ. */
  differing: ReadonlySet<number | undefined>;
  mayVary: boolean;
}

const sizeOf = (segments: readonly Segment[]): number => segments.reduce((sum, { start, end }) => sum + end - start, 0);
const played = ({ segments }: Recording): Segment[] => segments.filter(({ step }) => step && step.kind !== "noise");

/** The same scenario with another seed, where its options have one. Its start may agree where the scenario's own does not. */
function reseeded(scenario: Scenario, by: number): Scenario[] {
  const { options } = scenario.start;
  if (typeof options.seed !== "number") return [];
  return [
    { ...scenario, commands: [], start: { ...scenario.start, options: { ...options, seed: options.seed + by } } },
  ];
}

export async function differsEveryTime(engines: [LiveEngine, LiveEngine], { scenario, to }: Stretch): Promise<boolean> {
  const play = (engine: LiveEngine): Promise<Sign[]> =>
    signsOf(
      withOptions(engine, { fresh: true }),
      planUpTo(scenario, to, (at) => [probe(at)]),
    );
  const expected = await play(engines[0]);
  for (let tries = 0; tries < TRIES; tries++)
    if (firstUnlike(expected, await play(engines[1])) === undefined) return false;
  return firstUnlike(expected, await play(engines[0])) === undefined;
}

export async function traceStep(
  tracer: Tracer,
  engines: [LiveEngine, LiveEngine],
  { scenario, from, to }: Stretch,
  { passing, differing, mayVary }: Surroundings,
): Promise<TracedStep> {
  const both = [await tracer.of(engines[0]), await tracer.of(engines[1])];
  const recordBoth = (window: Window, plan: () => Plan, name?: string): Promise<Recording[]> =>
    Promise.all(both.map((traced) => tracer.record(traced, { window, plan: plan(), name })));
  const looking = (one: Scenario, last: number, looks: number[]) => (): Plan =>
    planUpTo(
      one,
      last,
      (at) => [probe(at)],
      (plan) =>
        insertAt(
          plan,
          looks.filter((move) => move >= 0 && move < last),
          (at) => [probe(at)],
        ),
    );
  const plan = looking(scenario, to, [from]);
  let own = await recordBoth({ from: Math.max(0, from), to, withoutStart: from >= 0 }, plan);
  for (const [i, engine] of mayVary ? [] : engines.entries())
    if (firstUnlike(own[i]?.signs ?? [], await signsOf(withOptions(engine, { fresh: true }), plan())) !== undefined)
      throw new NoEvidence(`a traced copy of ${engine.name} plays this step differently from the engine itself.`);
  let room = MAX_AGREEING_BYTES;
  const stepBytes = Math.max(1, ...own.map(({ bytes }) => bytes)) / Math.max(1, to - from);
  const earlier = Math.min(MAX_OWN_STEPS, Math.floor(room / 2 / stepBytes));
  if (from >= 0 && earlier > 0) own = await recordBoth({ from: Math.max(0, from - earlier), to }, plan);
  const isFailing = ({ step }: Segment): boolean => (step?.at.move ?? -1) > from;
  const agreeing: [Segment[], Segment[]] = [[], []];
  const add = (plays: Recording[], isAgreeing: (segment: Segment) => boolean): void => {
    const [theirs = [], ours = []] = plays.map((one) => played(one).filter(isAgreeing));
    for (const [i, segment] of ours.entries()) {
      const pair = [theirs[i] ?? segment, segment] as const;
      if (!theirs[i] || sizeOf(pair) > 2 * room) continue;
      room -= sizeOf(pair) / 2;
      for (const side of [0, 1] as const) agreeing[side].push(pair[side]);
    }
  };
  const others = [...passing, ...(from < 0 ? [1, 2, 3, 4, 5, 6].flatMap((by) => reseeded(scenario, by)) : [])];
  const ownAgreeing = sizeOf(played(own[1] as Recording).filter((segment) => !isFailing(segment)));
  room -= Math.min(room / 2, ownAgreeing);
  for (const other of others.slice(0, MAX_OTHER_PLAYS)) {
    if (room < stepBytes) break;
    const last = Math.min(movesOf(other), MAX_OTHER_STEPS, Math.floor(room / stepBytes));
    const plays = await recordBoth(
      { from: 0, to: last },
      looking(other, last, []),
      JSON.stringify([other.id, other.start.options, last]),
    );
    const isSound = passing.includes(other) || firstUnlike(plays[0]?.signs ?? [], plays[1]?.signs ?? []) === undefined;
    if (isSound) add(plays, () => true);
  }
  const first = agreeing[0].length;
  room += Math.min(MAX_AGREEING_BYTES / 2, ownAgreeing);
  add(own, (segment) => !isFailing(segment) && !differing.has(segment.step?.at.move));
  const [theirs, ours] = both.map((traced, i): TracedSide => {
    const recording = own[i] as Recording;
    const loading = recording.segments.filter(({ step }) => !step);
    return { traced, loading, segments: [...(agreeing[i] ?? []), ...played(recording).filter(isFailing)] };
  });
  return { sides: [theirs as TracedSide, ours as TracedSide], own: first, failing: agreeing[0].length };
}
