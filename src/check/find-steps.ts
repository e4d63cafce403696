import { type Judgement, judge, planOfComparison } from "../judge/judge.js";
import { type Finding, isOpen } from "../model/finding.js";
import { HarnessError } from "../model/harness-error.js";
import type { Plan } from "../model/step.js";
import type { Engine } from "../play/engine.js";
import { endingAt, probe } from "../play/plan-edits.js";
import { findFlakiness, findOrderByAddress } from "./flaky.js";
import { locateFailures } from "./locate-failures.js";
import { canPinpoint, pinpoint, Unsteady } from "./pinpoint.js";

/** An engine that varies may by chance agree at the very step that one replay has found. */
const TRIES_WHEN_FLAKY = 3;

const FALLBACK = "The differences shown are from the stored values, at the checkpoint.";

/** The findings at their steps, or a warning that says why they keep their checkpoint's values. */
async function pinpointOrWarn(
  judgement: Judgement,
  findings: readonly Finding[],
  reference: Engine,
  mayVary = false,
): Promise<Finding[] | string> {
  const { scenario, engines } = judgement.comparison;
  const isLock = engines.expected?.pool === undefined;
  if (isLock && reference.pool === engines.actual.pool)
    return `The reference, ${reference.name}, no longer matches the lock, so nothing can be pinpointed against it. ${FALLBACK} \`harness explain\` finds the step, against the commit that pinned the lock.`;
  try {
    const result = await pinpoint(judgement, findings, reference, mayVary);
    if (!(result instanceof Unsteady)) return result;
    // An adapter that is told of the last checkpoint may wait there for more than it does at a probe.
    if (engines.actual.pool?.spec.isToldOfFinal && findings.every(({ label }) => label === "final"))
      return [...findings];
    if (isLock && result.role === "expected")
      return `${scenario.id}: the reference, ${reference.name}, no longer matches the lock (${result.message}), so nothing was pinpointed. ${FALLBACK}`;
    return `${scenario.id}: not pinpointed, because ${engines[result.role]?.name} plays differently with closer probes (${result.message}). A checkpoint changes its state, a stream is not drained, or \`times: N\` is not N single ticks; \`harness selftest\` tells which.`;
  } catch (error) {
    if (!(error instanceof HarnessError && isLock)) throw error;
    return `The reference, ${reference.name}, cannot be started, so nothing was pinpointed. ${FALLBACK} To see why: harness run --engine ${reference.name}`;
  }
}

/** A wrong outcome or an error often only follows from a difference that arose since the last checkpoint. */
async function differencesBefore(
  { comparison }: Judgement,
  [first]: readonly Finding[],
  reference: Engine | undefined,
): Promise<Finding[]> {
  const { actual } = comparison.engines;
  const mayFollow = first?.kind === "outcome" || first?.kind === "protocol" || first?.kind === "reload";
  const move = first?.after ?? 0;
  if (!mayFollow || move < 1 || first.engine !== actual.name || !reference || reference.pool === actual.pool) return [];
  const plan = (): Plan => endingAt(planOfComparison(comparison), move, (at) => [probe(at)]);
  const looked = await judge(
    { ...comparison, between: undefined, engines: { expected: reference, actual }, plan },
    { fresh: true },
  ).catch((error: unknown) => {
    if (!(error instanceof HarnessError)) throw error;
  });
  return (looked?.findings ?? []).filter(
    (finding) => finding.kind === "view" && isOpen(finding) && finding.at?.move === move,
  );
}

/** Replays a failed scenario, to put its findings at their very steps and to add one for an engine that does not repeat itself. */
export async function findSteps(
  judgement: Judgement,
  given: readonly Finding[],
  reference: Engine | undefined,
): Promise<{ findings: Finding[]; warnings: string[] }> {
  const open = given.filter(isOpen);
  if (open.length === 0) return { findings: [...given], warnings: [] };
  const unseen = open.some(({ kind }) => kind === "view") ? [] : await differencesBefore(judgement, open, reference);
  const pinpoints = reference && open.some((finding) => canPinpoint(finding, reference));
  let pinpointed =
    reference && (pinpoints || unseen.length > 0)
      ? await pinpointOrWarn(judgement, [...unseen, ...given], reference)
      : undefined;
  if (!pinpoints && typeof pinpointed === "string") pinpointed = undefined;
  // Pinpointing has held fresh processes to every view of the first play.
  const hasRepeated = Array.isArray(pinpointed) && open.every(({ kind }) => kind === "view");
  // A second wait for a hang would double the time to a verdict, and tell little.
  const mayVary = !hasRepeated && !open.some(({ kind }) => kind === "timeout");
  const movedByProbes = typeof pinpointed === "string" && reference?.pool !== judgement.comparison.engines.actual.pool;
  const flaky = mayVary
    ? ((await findFlakiness(judgement)) ?? (movedByProbes ? await findOrderByAddress(judgement) : undefined))
    : undefined;
  for (
    let tries = flaky && !flaky.passes && pinpoints ? TRIES_WHEN_FLAKY : 0;
    tries > 0 && reference && !Array.isArray(pinpointed);
    tries--
  )
    pinpointed = await pinpointOrWarn(judgement, given, reference, true);
  const findings = await locateFailures(judgement.comparison, Array.isArray(pinpointed) ? pinpointed : given);
  return {
    findings: flaky ? [...findings, flaky.finding] : findings,
    warnings: typeof pinpointed === "string" && !flaky ? [pinpointed] : [],
  };
}
