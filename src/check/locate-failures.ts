import { stepFields } from "../judge/failure-findings.js";
import type { Comparison } from "../judge/judge.js";
import type { FailureFinding, Finding } from "../model/finding.js";
import type { Failure } from "../model/observation.js";
import type { Scenario } from "../model/scenario.js";
import type { Place, Plan } from "../model/step.js";
import { type Engine, withOptions } from "../play/engine.js";
import { planOf } from "../play/plan.js";
import { insertAt, spread, takeWhile, ticksOf } from "../play/plan-edits.js";
import { playAlone } from "../play/play-alone.js";
import { ROLES } from "../play/play-together.js";

/** A replay cuts a batch of ticks into at most this many. */
const MAX_CUTS = 4096;

/** The failure again, from a fresh process that plays up to the move `to` with its ticks cut at `cuts`. */
async function replay(
  engine: Engine,
  plan: Plan,
  { message }: Finding,
  to: number,
  cuts: number[],
  oneAtATime = false,
): Promise<Failure | undefined> {
  const steps = takeWhile(
    insertAt(plan, cuts, () => []),
    ({ at }) => at.move <= to,
  );
  const { failures } = await playAlone(withOptions(engine, { fresh: true, oneAtATime }), steps);
  return failures.find((failure) => failure.fatal && failure.message === message);
}

/** Narrows a failure in a batch of ticks to its step. Where that cannot be done, it has the range and no tick. */
async function withStep(
  finding: FailureFinding,
  engine: Engine,
  scenario: Scenario,
  plan: () => Plan,
): Promise<FailureFinding> {
  let { at, after = 0 } = finding as FailureFinding & { at: Place };
  while (at.move - after > 1) {
    // A second wait for a hang would double the time to a verdict.
    const again =
      finding.kind === "timeout"
        ? undefined
        : await replay(engine, plan(), finding, at.move, spread(after, at.move, MAX_CUTS));
    if (!again?.step || again.at.move <= after || ticksOf(again.step) === at.move - after) {
      const ticks = `in one of the ticks ${at.tick - (at.move - after) + 1} to ${at.tick}`;
      return { ...finding, message: `${ticks}, ${finding.message}`, tick: undefined, at, after };
    }
    [at, after] = [again.at, again.at.move - Math.max(1, ticksOf(again.step))];
  }
  return { ...finding, ...stepFields(scenario, at), after };
}

/** The findings, with each failure that ended a play put at its very step, and given the log of that step alone. */
export async function locateFailures(
  { scenario, engines, plan = () => planOf(scenario) }: Omit<Comparison, "allowances">,
  findings: readonly Finding[],
): Promise<Finding[]> {
  const located: Finding[] = [];
  for (const finding of findings) {
    const engine = ROLES.map((role) => engines[role]).find((one) => one?.pool && one.name === finding.engine);
    const endsPlay =
      finding.kind === "crash" ||
      finding.kind === "timeout" ||
      finding.kind === "protocol" ||
      finding.kind === "outcome";
    if (!engine || !endsPlay || !finding.at) {
      located.push(finding);
      continue;
    }
    const placed = await withStep(finding, engine, scenario, plan);
    // Requests that were sent ahead of an error often fail too, and their output buries its own.
    const mayBeBuried = finding.kind === "protocol" && finding.log && engine.pool?.info?.pipelining;
    const { move } = placed.at as Place;
    const alone = mayBeBuried ? await replay(engine, plan(), finding, move, [move], true) : undefined;
    located.push({ ...placed, log: alone?.log || finding.log });
  }
  return located;
}
