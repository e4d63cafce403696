import { NO_ALLOWANCES } from "../../compare/compare-view.js";
import { ruleOf } from "../../model/channel-rules.js";
import type { Finding } from "../../model/report.js";
import type { Scenario } from "../../model/scenario.js";
import type { Viewing } from "../../play/viewer.js";
import { pinpoint, Unsteady } from "../judge/pinpoint.js";
import { Scorecard } from "../judge/scorecard.js";
import { lawPlan } from "./baseline.js";
import type { Trial } from "./laws.js";
import type { CheckId } from "./requirements.js";

/** A trial that did not hold. */
export interface Broken {
  id: CheckId;
  card: Scorecard;
  /** Its `sent` says what the trial did. */
  finding: Finding;
}

/** Plays a trial up to its first finding. `"declined"` is for an engine that has no `save` or no `load`. */
export async function tryTrial(
  id: CheckId,
  scenario: Scenario,
  trial: Trial,
  { rules }: Viewing,
): Promise<Broken | "declined" | undefined> {
  const { how, expected, actual, plan = () => lawPlan(scenario) } = trial;
  const match = { scenario, parties: { expected, actual }, allowances: NO_ALLOWANCES, plan };
  const card = await Scorecard.of(match, { stop: ({ findings }) => findings.length > 0 });
  const failures = [...card.trails.expected.failures, ...card.trails.actual.failures];
  if (id === "save-continue" && failures.some(({ declined }) => declined)) return "declined";
  const isStream = ({ channel }: Finding): boolean => channel !== undefined && ruleOf(rules, channel).stream;
  // A stream that differs beside another view only tells of that view's fault.
  const finding = card.findings.find((one) => !isStream(one)) ?? card.findings[0];
  if (!finding) return undefined;
  finding.sent = how;
  return { id: id === "checkpoint-pure" && isStream(finding) ? "stream-drain" : id, card, finding };
}

/** Probes change the very thing that these laws are about, or need an engine that repeats itself. */
const UNPROBED: CheckId[] = ["repeatable", "new-game", "pipelining", "tick-times", "checkpoint-pure", "stream-drain"];

/** Narrows a broken trial's finding to its first differing step, where that can be done. */
export async function locate({ id, card, finding }: Broken): Promise<void> {
  const { expected } = card.match.parties;
  if (expected && !UNPROBED.includes(id)) {
    await pinpoint(card, expected).catch((error: unknown) => {
      if (!(error instanceof Unsteady)) throw error;
    });
  }
  // Hints are worded for a port against its reference; here both sides are one engine.
  finding.cause = null;
}
