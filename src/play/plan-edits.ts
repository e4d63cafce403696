import { HarnessError } from "../model/harness-error.js";
import { MAX_CHECKPOINTS } from "../model/scenario.js";
import type { Place, Plan, RequestStep, Step } from "../model/step.js";

export type PlanEdit = (plan: Plan) => Plan;

/** How many single ticks a step runs. A tick that must be refused runs none. */
export function ticksOf(step: Step): number {
  const runs = step.kind === "request" && step.method === "tick" && typeof step.wanted === "string";
  return runs ? (step.params.times as number) : 0;
}

/** The part of a tick step that runs after the move `from`, up to the move `to`. */
function part(step: RequestStep, from: number, to: number): RequestStep {
  const at = { command: step.at.command, tick: step.at.tick - (step.at.move - to), move: to };
  return { ...step, at, params: { ...step.params, times: to - from } };
}

/** Adds steps directly after each of the ascending `moves`, splitting ticks where it must. */
export function* insertAt(plan: Plan, moves: readonly number[], make: (at: Place) => Step[]): Generator<Step> {
  let next = 0;
  for (const step of plan) {
    let from = step.at.move - ticksOf(step);
    for (; (moves[next] as number) < step.at.move; next++) {
      const piece = part(step as RequestStep, from, moves[next] as number);
      from = piece.at.move;
      yield piece;
      yield* make(piece.at);
    }
    yield from > step.at.move - ticksOf(step) ? part(step as RequestStep, from, step.at.move) : step;
    if (moves[next] !== step.at.move) continue;
    next++;
    yield* make(step.at);
  }
}

export function* takeWhile(plan: Plan, keep: (step: Step) => boolean): Generator<Step> {
  for (const step of plan) {
    if (!keep(step)) return;
    yield step;
  }
}

export function* flatMapSteps(plan: Plan, replace: (step: Step) => Iterable<Step>): Generator<Step> {
  for (const step of plan) yield* replace(step);
}

export function ascending(moves: readonly number[]): number[] {
  return [...new Set(moves)].sort((a, b) => a - b);
}

/** Up to `most` moves spread evenly over those after `from`, up to and including `to`. */
export function spread(from: number, to: number, most: number): number[] {
  const amount = Math.min(most, to - from);
  return Array.from({ length: amount }, (_, i) =>
    i + 1 === amount ? to : from + Math.ceil(((i + 1) * (to - from)) / amount),
  );
}

export function probe(at: Place): Step {
  return { kind: "look", purpose: "probe", label: `move ${at.move}`, at };
}

/** The plan up to and including the step of this move, with the steps of `last` after it. Move -1 is before the start. */
export function* endingAt(plan: Plan, move: number, last: (at: Place) => Step[]): Generator<Step> {
  if (move < 0) return;
  let end: Step[] | undefined;
  const mark = (at: Place): Step[] => {
    end = last(at);
    return [probe(at)];
  };
  for (const step of insertAt(plan, [move], mark)) {
    if (end) return yield* end;
    yield step;
  }
}

/** Every Nth move of a scenario that has `moves` of them. */
export function everyNth(every: number, moves: number): number[] {
  const length = Math.floor(moves / every);
  if (length <= MAX_CHECKPOINTS) return Array.from({ length }, (_, i) => (i + 1) * every);
  throw new HarnessError(
    `--every ${every} would look at one scenario ${length} times, past the limit of 1,000,000. Give a larger number.`,
  );
}

export const withScreenshots: PlanEdit = (plan) =>
  flatMapSteps(plan, (step) => {
    const recorded = step.kind === "look" && step.purpose === "checkpoint";
    return recorded ? [step, { kind: "screenshot", label: step.label, at: step.at }] : [step];
  });

/** Outcomes are observed and not asserted. */
export const recordingOutcomes: PlanEdit = (plan) =>
  flatMapSteps(plan, (step) => [step.kind === "request" ? { ...step, wanted: "any" } : step]);
