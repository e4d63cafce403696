import { NO_ALLOWANCES } from "../../compare/compare-view.js";
import { AT_FIRST_FINDING, type Judgement, judge } from "../../judge/judge.js";
import { ruleOf } from "../../model/channel-rules.js";
import type { Finding, SelftestFinding } from "../../model/finding.js";
import type { Scenario } from "../../model/scenario.js";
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
  if (id === "save-continue" && failures.some(({ declined }) => declined)) return "declined";
  const isStream = ({ channel }: Finding): boolean => channel !== undefined && ruleOf(rules, channel).stream;
  // A stream that differs beside another view only tells of that view's fault.
  const finding = judgement.findings.find((one) => !isStream(one)) ?? judgement.findings[0];
  if (!finding) return undefined;

  return { id: id === "checkpoint-pure" && isStream(finding) ? "stream-drain" : id, judgement, finding, sent: how };
}

/** Probes change the very thing that these laws are about, or need an engine that repeats itself. */
const UNPROBED: CheckId[] = ["repeatable", "new-game", "pipelining", "tick-times", "checkpoint-pure", "stream-drain"];

/** A broken trial's finding, at its first differing step where that can be found. It has no cause: those speak of a port. */
export async function locate({ id, judgement, finding, sent }: Broken): Promise<Breach & Pick<Finding, "kind">> {
  const { expected } = judgement.comparison.engines;
  const pinpointed = expected && !UNPROBED.includes(id) ? await pinpoint(judgement, [finding], expected) : undefined;
  return { ...((Array.isArray(pinpointed) && pinpointed[0]) || finding), sent, cause: null, mismatch: undefined };
}
