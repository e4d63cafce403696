import type { Finding } from "../model/finding.js";
import type { KnownEntry, ScenarioResult, Status } from "../model/report.js";
import type { Scenario } from "../model/scenario.js";
import { excused, sumOf, type Tally, totalsOf, unchecked } from "../model/tally.js";
import { checkpointsIn, labelsOf, movesOf } from "../play/plan.js";
import type { Session } from "../play/session.js";
import type { Judgement } from "./judge.js";
import { itemsOf, tallyOfPlay } from "./tally-play.js";
import { withTyped } from "./transcript.js";

/** All that one scenario on one engine adds to a report. */
export interface Verdict {
  result: ScenarioResult;
  findings: Finding[];
  warnings: string[];
  tally: Tally;
  /** The entries of known.json that matched. Nothing, where the scenario was not played. */
  matched?: Set<KnownEntry>;
  /** The entries of which the play could not tell, for want of stored values. */
  undecided?: Set<KnownEntry>;
}

function statusOf(findings: readonly Finding[], comparisons: number): Status {
  if (findings.length > 0) return findings.every(({ known }) => known) ? "known" : "fail";
  return comparisons > 0 ? "pass" : "skip";
}

function baseResult(
  scenario: Scenario,
  engine: string,
  findings: Finding[],
  checkpoints: number,
  comparisons: number,
): ScenarioResult {
  const rules = scenario.rules.length > 0 ? scenario.rules : undefined;

  return {
    id: scenario.id,
    engine,
    status: statusOf(findings, comparisons),
    checkpoints,
    agreed: 0,
    comparisons,
    rules,
  };
}

function citingRules({ rules }: Scenario, findings: readonly Finding[]): Finding[] {
  return findings.map((finding) => ({ ...finding, rules: rules.length > 0 ? rules : undefined, mismatch: undefined }));
}

/** For a scenario that was not played. It is unchecked where a finding says why, and otherwise excused. */
export function unplayed(scenario: Scenario, engine: string, findings: Finding[], why: string): Verdict {
  const result = baseResult(scenario, engine, findings, scenario.locked ? labelsOf(scenario).length : 0, 0);
  const gap = findings.length > 0 ? unchecked : excused;
  const tally = sumOf([gap(itemsOf(scenario), `${scenario.id} on ${engine}: ${why}`)]);
  return { result, findings: citingRules(scenario, findings), warnings: [], tally };
}

export function skipped(session: Session, scenario: Scenario, engine: string, why: string): Verdict {
  const message = `${why}, and --no-skips is set`;
  const failure = { scenario: scenario.id, engine, kind: "protocol", message, source: scenario.source(-1) } as const;
  const verdict = unplayed(scenario, engine, session.options.noSkips ? [failure] : [], `skipped, as ${why}`);
  return { ...verdict, result: { ...verdict.result, skipped: why } };
}

function resultOf(
  { comparison, views, assertions, comparedSteps }: Judgement,
  findings: Finding[],
  labels: string[],
): ScenarioResult {
  const { scenario, engines } = comparison;
  const result = baseResult(scenario, engines.actual.name, findings, labels.length, views.comparisons + assertions);
  const channels = [...views.marks].map(([channel, marks]) => {
    const open = findings.some((finding) => finding.kind === "view" && finding.channel === channel && !finding.known);
    return [channel, (open ? marks : marks.replaceAll("x", "k")).padEnd(result.checkpoints, "-")];
  });
  const comparedNoView = result.checkpoints > 0 && views.comparisons === 0 && findings.length === 0;
  return {
    ...result,
    status: comparedNoView ? "skip" : result.status,
    agreed: views.agreed,
    steps: result.checkpoints > 0 ? { total: movesOf(scenario), compared: comparedSteps } : undefined,
    labels: views.agreed < result.checkpoints ? labels : undefined,
    channels: Object.fromEntries(channels),
    tolerated: views.tolerated || undefined,
    transcript: views.transcript && withTyped(scenario, views.transcript),
  };
}

/** `findings` are the judgement's, as the later stages have left them. */
export function verdictOf(judgement: Judgement, findings = judgement.findings): Verdict {
  const { comparison, views } = judgement;
  const { scenario, engines, plan } = comparison;
  const labels = !engines.expected
    ? []
    : plan
      ? Array.from(checkpointsIn(plan()), ({ label }) => label)
      : labelsOf(scenario);
  const result = resultOf(judgement, findings, labels);
  const tally = tallyOfPlay(judgement, findings, labels, Object.values(result.channels ?? {}));
  const dissent = `${scenario.id}: ${engines.third?.name} stands alone ${views.dissent}, where ${engines.expected?.name} and ${engines.actual.name} agree. A third engine is not judged; to judge it, name it second.`;
  return {
    // A scenario with something unchecked has not passed, though no finding may say why.
    result: totalsOf(tally).unchecked > 0 ? { ...result, status: "fail" } : result,
    findings: citingRules(scenario, findings),
    warnings: views.dissent ? [dissent] : [],
    tally,
  };
}
