import type { Finding, KnownEntry, ScenarioResult, Status } from "../../model/report.js";
import type { Scenario } from "../../model/scenario.js";
import { count, listSome } from "../../model/words.js";
import { checkpointsOf, labelsOf } from "../../play/plan.js";
import type { Session } from "../session.js";
import type { Scorecard } from "./scorecard.js";
import type { Side } from "./sides.js";

/** All that one scenario on one engine adds to a report. */
export interface Verdict {
  result: ScenarioResult;
  findings: Finding[];
  warnings: string[];
  notVerified: string[];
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
  compared: boolean,
  comparisons: number,
): ScenarioResult {
  let checkpoints = 0;
  if (compared) for (const _checkpoint of checkpointsOf(scenario)) checkpoints++;
  const rules = scenario.rules.length > 0 ? scenario.rules : undefined;
  for (const finding of findings) finding.rules = rules;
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

/** For a scenario that was not played. */
export function unplayed(scenario: Scenario, engine: string, findings: Finding[], why: string): Verdict {
  const result = baseResult(scenario, engine, findings, scenario.locked, 0);
  return { result, findings, warnings: [], notVerified: [`${scenario.id} on ${engine}: ${why}`] };
}

/** What a scenario `requires` and one of the engines lacks, in words. An engine that lists no features has them all. */
export async function missingFeatures(
  scenario: Pick<Scenario, "requires">,
  sides: readonly (Side | undefined)[],
): Promise<string | undefined> {
  for (const side of scenario.requires.length > 0 ? sides : []) {
    const features = (await side?.pool?.describe())?.features;
    const missing = scenario.requires.filter((feature) => features && !features.includes(feature));
    if (missing.length > 0) return `it requires ${listSome(missing)}, which ${side?.name} lacks`;
  }
  return undefined;
}

export function skipped(session: Session, scenario: Scenario, engine: string, why: string): Verdict {
  const message = `${why}, and --no-skips is set`;
  const failure = { scenario: scenario.id, engine, kind: "protocol", message, source: scenario.source(-1) } as const;
  return unplayed(scenario, engine, session.options.noSkips ? [failure] : [], `skipped, as ${why}`);
}

export function verdictOf(card: Scorecard): Verdict {
  const { findings, views, reached } = card;
  const { scenario, parties } = card.match;
  const engine = parties.actual.name;
  const result = baseResult(
    scenario,
    engine,
    findings,
    parties.expected !== undefined,
    views.comparisons + card.assertions,
  );
  const marks = [...views.channels].map(([channel, score]) => {
    const open = findings.some((finding) => finding.kind === "view" && finding.channel === channel && !finding.known);
    return [channel, (open ? score.marks : score.marks.replaceAll("x", "k")).padEnd(result.checkpoints, "-")];
  });
  const comparedNoView = result.checkpoints > 0 && views.comparisons === 0 && findings.length === 0;
  Object.assign(result, {
    status: comparedNoView ? "skip" : result.status,
    agreed: views.agreed,
    labels: views.agreed < result.checkpoints ? labelsOf(scenario) : undefined,
    channels: Object.fromEntries(marks),
    tolerated: views.tolerated || undefined,
    transcript: views.transcript.turns,
  });
  const here = `${scenario.id} on ${engine}`;
  const notVerified = [
    ...[...views.leftOut].map(
      (channel) => `${engine}: the channel "${channel}", which an engine's "channels" leaves out`,
    ),
    ...[...card.caveats].map((caveat) => `${here}: a checkpoint has the caveat "${caveat}"`),
  ];
  if (reached < result.checkpoints) {
    notVerified.push(
      `${here}: ${count(result.checkpoints - reached, "checkpoint")} never reached, from ${result.labels?.[reached]} on`,
    );
  }
  if (card.unlistedFailures > 0)
    notVerified.push(`${here}: ${count(card.unlistedFailures, "more failure")}, which are not listed`);
  if (card.uncheckedExpects > 0)
    notVerified.push(`${here}: ${count(card.uncheckedExpects, '"expect" op')} on channels that it takes no part in`);
  const dissent = `${scenario.id}: ${parties.witness?.name} stands alone ${views.dissent}, where ${parties.expected?.name} and ${engine} agree. A third engine is not judged; to judge it, name it second.`;
  return { result, findings, warnings: views.dissent ? [dissent] : [], notVerified };
}
