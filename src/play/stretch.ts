import type { Finding } from "../model/finding.js";
import type { Scenario } from "../model/scenario.js";
import type { Place, Plan, Step } from "../model/step.js";
import { planOf } from "./plan.js";
import { endingAt, flatMapSteps, type PlanEdit, recordingOutcomes } from "./plan-edits.js";

/** The step to look inside: all after the move `from`, up to the move `to`. Unpinpointed, it is more than one. */
export interface Stretch {
  scenario: Scenario;
  from: number;
  to: number;
}

export function stretchOf(scenario: Scenario, { at, after }: Finding): Stretch | undefined {
  return at && { scenario, from: Math.min(after ?? at.move, at.move - 1), to: at.move };
}

/** The scenario up to a move, whatever its outcomes and assertions, and then `last`. */
export function planUpTo(
  scenario: Scenario,
  move: number,
  last: (at: Place) => Step[],
  edit: PlanEdit = (plan) => plan,
): Plan {
  const plan = recordingOutcomes(endingAt(edit(planOf(scenario)), move, last));
  return flatMapSteps(plan, (step) => (step.kind === "look" && step.purpose === "expect" ? [] : [step]));
}
