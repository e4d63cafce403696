import type { Observation, Outcome } from "../model/observation.js";
import type { RequestStep, Step, Wanted } from "../model/step.js";
import { clip } from "../model/words.js";

/** The reason with which a function that throws is refused. */
export const THREW = "threw";

/** What a step asked of the engine, for a message. */
export function requestName(step: Step): string {
  if (step.kind === "request") return step.method === "command" ? `the command "${step.params.op}"` : step.method;
  return step.kind === "look" ? "checkpoint" : step.kind === "restore" ? "the load of its own save" : step.kind;
}

export function outcomeText(outcome: Outcome): string {
  return outcome.ok ? "accepted" : `refused with ${clip(JSON.stringify(outcome.reason), 1000)}`;
}

export const reasonOf = (outcome: Outcome): string | null => (outcome.ok ? null : outcome.reason);

function unmet(wanted: Wanted, outcome: Outcome): string | undefined {
  if (wanted === "any" || wanted === "ignored") return undefined;
  if (wanted === "accepted") return outcome.ok ? undefined : "accepted";
  if (wanted.reason === undefined) return outcome.ok ? "refused" : undefined;
  return outcome.ok || outcome.reason !== wanted.reason ? outcomeText({ ok: false, reason: wanted.reason }) : undefined;
}

/** What there is to observe of a request's outcome: nothing, where it was accepted as it had to be. */
export function observeOutcome(step: RequestStep, outcome: Outcome): Observation[] {
  if (step.wanted === "ignored" || (outcome.ok && step.wanted === "accepted")) return [];
  const [{ at }, request, wanted] = [step, requestName(step), unmet(step.wanted, outcome)];
  if (wanted === undefined) return [{ kind: "outcome", at, request, outcome }];
  const message = `${request} was ${outcomeText(outcome)}, but it must be ${wanted}`;
  const refusals = {
    given: reasonOf(outcome),
    wanted: typeof step.wanted === "string" ? null : (step.wanted.reason ?? ""),
  };
  return [{ kind: "failure", finding: "outcome", at, fatal: true, message, refusals }];
}
