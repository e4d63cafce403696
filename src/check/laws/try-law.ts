import { NO_ALLOWANCES } from "../../compare/compare-view.js";
import { stepFields } from "../../judge/failure-findings.js";
import { AT_FIRST_FINDING, type Judgement, judge, planOfComparison } from "../../judge/judge.js";
import { ruleOf } from "../../model/channel-rules.js";
import type { Finding, SelftestFinding } from "../../model/finding.js";
import type { Scenario } from "../../model/scenario.js";
import type { Plan } from "../../model/step.js";
import { endingAt, probe } from "../../play/plan-edits.js";
import { ROLES } from "../../play/play-together.js";
import type { Viewing } from "../../play/viewing.js";
import { pinpoint } from "../pinpoint.js";
import { lawPlan } from "./baseline.js";
import type { Trial } from "./laws.js";
import type { CheckId } from "./requirements.js";

/** What a check saw go wrong. */
export type Breach = Partial<Omit<SelftestFinding, "kind">> & { message: string };

/** A trial that did not hold. */
export interface Broken {
  id: CheckId;
  judgement: Judgement;
  finding: Finding;
  /** What the trial did. */
  sent: string;
  trial: Trial;
}

/** Plays a trial up to its first finding. `"declined"` is for an engine that has no `save` or no `load`. */
export async function tryTrial(
  id: CheckId,
  scenario: Scenario,
  trial: Trial,
  { rules }: Viewing,
): Promise<Broken | "declined" | undefined> {
  const { how, expected, actual, plan = () => lawPlan(scenario) } = trial;
  const judgement = await judge(
    { scenario, engines: { expected, actual }, allowances: NO_ALLOWANCES, plan },
    AT_FIRST_FINDING,
  );
  const failures = ROLES.flatMap((role) => judgement.plays[role].failures);
  if ((id === "save-continue" || id === "rewind") && failures.some(({ declined }) => declined)) return "declined";
  const isStream = ({ channel }: Finding): boolean => channel !== undefined && ruleOf(rules, channel).stream;
  // A stream that differs beside another view only tells of that view's fault.
  const finding = judgement.findings.find((one) => !isStream(one)) ?? judgement.findings[0];
  if (!finding) return undefined;

  return {
    id: id === "checkpoint-pure" && isStream(finding) ? "stream-drain" : id,
    judgement,
    finding,
    sent: how,
    trial,
  };
}

/** Probes change the very thing that these laws are about. */
const UNPROBED: CheckId[] = ["new-game", "pipelining", "tick-times", "checkpoint-pure", "stream-drain"];

/** Halves its way to a step after which the plays differ and before which they agree, with one look at the end of each play. */
async function byHalves({ judgement: { comparison }, finding }: Broken): Promise<Finding | undefined> {
  const differenceAt = async (move: number): Promise<Finding | undefined> => {
    const plan = (): Plan => endingAt(planOfComparison(comparison), move, (at) => [probe(at)]);
    const { findings } = await judge({ ...comparison, plan }, { fresh: true });
    return findings.find(({ kind, channel }) => kind === "view" && channel === finding.channel);
  };
  let [from, to] = [finding.at?.move === 0 ? -1 : (finding.after ?? 0), finding.at?.move ?? 0];
  let found = await differenceAt(to);
  while (found && to - from > 1) {
    const middle = (from + to) >> 1;
    const there = await differenceAt(middle);
    if (there) [found, to] = [there, middle];
    else from = middle;
  }
  const { differences, omitted, patterns, grid, at } = found ?? {};
  return (
    at &&
    ({
      ...finding,
      differences,
      omitted,
      patterns,
      grid,
      ...stepFields(comparison.scenario, at),
      after: to - 1,
    } as Finding)
  );
}

async function atItsStep(broken: Broken): Promise<Finding | undefined> {
  const { id, judgement, finding, trial } = broken;
  if (finding.kind !== "view" || trial.parts) return undefined;
  if (UNPROBED.includes(id)) return byHalves(broken);
  // An engine that varies may by chance agree at the very step that one replay has found.
  for (let tries = id === "repeatable" ? 3 : 1; tries > 0; tries--) {
    const pinpointed = await pinpoint(judgement, [finding], trial.expected, id === "repeatable");
    if (Array.isArray(pinpointed)) return pinpointed[0];
  }
  return undefined;
}

/** A broken trial's finding, at its first differing step where that can be found. It has no cause: those speak of a port. */
export async function locate(broken: Broken): Promise<Breach & Pick<Finding, "kind">> {
  return { ...((await atItsStep(broken)) ?? broken.finding), sent: broken.sent, cause: null, mismatch: undefined };
}
