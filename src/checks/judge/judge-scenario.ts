import type { Allowances } from "../../compare/compare-view.js";
import { excuse, knownPaths } from "../../compare/known.js";
import { ruleOf } from "../../model/channel-rules.js";
import type { Finding, KnownEntry } from "../../model/report.js";
import type { Scenario } from "../../model/scenario.js";
import type { Session } from "../session.js";
import { dropKnockOnCauses, pinpointOrWarn } from "./explain.js";
import { takeLogsOfFirstErrors } from "./first-error.js";
import { findFlakiness } from "./flaky.js";
import { lockFinding, valuePaths } from "./lock-entry.js";
import type { Parties } from "./lockstep.js";
import { Scorecard } from "./scorecard.js";
import type { Screenshots } from "./screenshots.js";
import { pinnedSide, type Side } from "./sides.js";
import { missingFeatures, skipped, unplayed, type Verdict, verdictOf } from "./verdict.js";

/** With no `expected` side, the expectation is the lock, and `reference` is who to pinpoint against. */
export interface Contest extends Parties {
  reference?: Side;
  screenshots?: Screenshots;
}

export function knownEntries({ suite }: Session, id: string, engine: string): KnownEntry[] {
  return suite.known.filter(({ entry, covers }) => entry.engine === engine && covers(id)).map(({ entry }) => entry);
}

export function allowancesOf(
  session: Session,
  id: string,
  { expected, actual }: Parties,
  entries: KnownEntry[],
): Allowances {
  const withItself = expected?.pool === actual.pool;
  return {
    knownPaths: knownPaths(entries),
    tolerances: (channel) =>
      withItself ? [] : ruleOf(session.viewing.rules, channel).tolerance.filter(({ appliesTo }) => appliesTo(id)),
  };
}

function addRepros(session: Session, { expected, actual }: Contest, findings: readonly Finding[]): void {
  for (const finding of findings) {
    const engines = expected ? [expected.name, actual.name] : [actual.name];
    const compare = session.commandLine([expected ? "diff" : "run", finding.scenario], engines);
    finding.repro = finding.kind === "flaky" ? session.commandLine(["selftest"], [finding.engine]) : compare;
  }
}

/** A second wait for a hang would double the time to a verdict, and tell little. */
const worthReplaying = ({ findings }: Scorecard): boolean =>
  findings.some(({ known }) => !known) && !findings.some(({ kind }) => kind === "timeout");

/** One scenario on one engine, against the lock or a live engine: the heart of `run` and `diff`. */
export async function judgeScenario(session: Session, scenario: Scenario, contest: Contest): Promise<Verdict> {
  const { id, locked } = scenario;
  const { actual, reference = contest.expected, screenshots } = contest;
  const stale = contest.expected ? undefined : lockFinding(session, scenario, actual.name);
  if (stale) return unplayed(scenario, actual.name, [stale], "not played, for want of a current lock entry");
  const lacking = await missingFeatures(scenario, [contest.expected, actual]);
  if (lacking) return skipped(session, scenario, actual.name, lacking);

  const pinned = locked ? session.lock.entries.get(id) : undefined;
  const expected = contest.expected ?? (pinned && pinnedSide(pinned.rows, valuePaths(session.suite, id)));
  const witness = (await missingFeatures(scenario, [contest.witness])) ? undefined : contest.witness;
  const parties = { expected, actual, witness };
  const entries = knownEntries(session, id, actual.name);
  const match = { scenario, parties, allowances: allowancesOf(session, id, parties, entries) };
  const card = await Scorecard.of({ ...match, parties: { ...parties, actual: screenshots?.of(actual, id) ?? actual } });
  card.match = match;

  await takeLogsOfFirstErrors(card, session.viewing);
  const excusing = excuse(card.findings, entries);
  const flaky = worthReplaying(card) ? await findFlakiness(card) : undefined;
  if (flaky) {
    card.findings.push(flaky);
    excusing.push(...excuse([flaky], entries));
  }
  const pinpoints = !flaky && reference && card.gaps.some(({ finding }) => !finding.known);
  const warning = pinpoints ? await pinpointOrWarn(card, reference) : undefined;
  dropKnockOnCauses(card);

  addRepros(session, contest, card.findings);
  const verdict = verdictOf(card);
  if (warning) verdict.warnings.push(warning);
  const lacked = [...card.views.lackedValues];
  if (lacked.length > 0) {
    verdict.warnings.push(
      `${id}: the lock has no stored values that match it, so fields could not be compared with it. \`harness update\` stores them.`,
    );
  }
  verdict.matched = new Set([...card.views.matchedEntries, ...excusing]);
  const undecided = match.allowances.knownPaths.filter(({ pattern }) =>
    lacked.some((channel) => pattern.reaches([channel])),
  );
  verdict.undecided = new Set(undecided.map(({ entry }) => entry));
  for (const { entry } of undecided)
    verdict.notVerified.push(
      `${id} on ${actual.name}: the entry of known.json for ${entry.path}, which needs stored values`,
    );
  const readsTextByDefault =
    session.suite.config.impliesTextStream &&
    ruleOf(session.viewing.rules, "text").stream &&
    !actual.pool?.spec.streams;
  if (readsTextByDefault && card.findings.some(({ channel, known }) => channel === "text" && !known)) {
    verdict.warnings.push(
      `"text" is read as a stream, because harness.json has a terminal engine. If it is none on ${actual.name}, set "stream": false for it, and update.`,
    );
  }
  for (const { from } of excusing) {
    if (from !== undefined)
      verdict.notVerified.push(`${id} on ${actual.name}: everything from ${from} on, as known.json says`);
  }
  return verdict;
}
