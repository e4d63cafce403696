import { excuse } from "../compare/known.js";
import { allowancesOf, knownEntries } from "../judge/allowances.js";
import { type Judgement, judge } from "../judge/judge.js";
import { lockFinding } from "../judge/lock-findings.js";
import { skipped, unplayed, type Verdict, verdictOf } from "../judge/verdict.js";
import { ruleOf } from "../model/channel-rules.js";
import { type Finding, isOpen } from "../model/finding.js";
import type { KnownEntry } from "../model/report.js";
import type { Scenario } from "../model/scenario.js";
import { partlyExcused, sumOf } from "../model/tally.js";
import { commandLine } from "../play/command-line.js";
import { type LiveEngine, lockAsEngine, missingFeatures } from "../play/engine.js";
import { KnownReplies } from "../play/known-replies.js";
import { labelsOf, movesOf } from "../play/plan.js";
import { everyNth } from "../play/plan-edits.js";
import type { Screenshots } from "../play/screenshots.js";
import type { Session } from "../play/session.js";
import type { LockEntry } from "../suite/lock.js";
import { StoredReplies } from "../suite/reply-digests.js";
import { valuePaths } from "../suite/values-reader.js";
import { findSteps } from "./find-steps.js";
import { asCalls, callsByFunction } from "./library-calls.js";
import { withCauses } from "./with-causes.js";

/** The engines of one pass over a suite. With no `expected`, the expectation is the lock. */
export interface CheckedEngines {
  expected?: LiveEngine;
  actual: LiveEngine;
  third?: LiveEngine;
  /** What to pinpoint against, where the expectation is the lock. */
  reference?: LiveEngine;
  /** What to pinpoint against instead, where the reference is itself the engine that fails; or why there is nothing. */
  pinnedBy?: (scenario: Scenario) => LiveEngine | string;
  screenshots?: Screenshots;
}

function withRepro(session: Session, { expected, actual }: CheckedEngines, finding: Finding): Finding {
  if (finding.kind === "flaky")
    return { ...finding, repro: commandLine(session, ["explain", finding.scenario], [finding.engine], ["--selftest"]) };
  const engines = expected ? [expected.name, actual.name] : [actual.name];
  return { ...finding, repro: commandLine(session, [expected ? "diff" : "run", finding.scenario], engines) };
}

/** The replies that need no parsing: those that the lock was pinned from, or those that the other engine has sent. */
function knownRepliesOf(
  { suite, viewing }: Session,
  scenario: Scenario,
  { expected }: CheckedEngines,
  pinned: LockEntry | undefined,
): KnownReplies | undefined {
  if (expected) return new KnownReplies();
  const stored = pinned && StoredReplies.read(suite, scenario, pinned.rows, viewing.matched);
  return stored && new KnownReplies(stored);
}

/** What known.json and the lock left undecided in a scenario. */
function knownRemarks(
  { suite }: Session,
  { comparison, views, findings, plays }: Judgement,
  excusing: KnownEntry[],
): Omit<Verdict, "result" | "findings"> {
  const { scenario, engines, allowances } = comparison;
  const here = `${scenario.id} on ${engines.actual.name}`;
  const lacked = [...views.lackedValues];
  const reaching = (channels: readonly string[]): KnownEntry[] =>
    allowances.knownPaths
      .filter(({ pattern }) => channels.some((channel) => pattern.reaches([channel])))
      .map(({ entry }) => entry);
  const entries = knownEntries(suite, scenario.id, engines.actual.name);
  const sawAllViews = engines.expected !== undefined && plays.actual.rows.length === labelsOf(scenario).length;
  const isOfViews = ({ kind }: KnownEntry): boolean => kind === undefined || kind === "view";
  const endedEarly = plays.actual.failures.some(({ fatal }) => fatal);
  // An entry can be called stale only by a play that looked wherever it points.
  const undecided = [
    ...reaching([...lacked, ...views.leftOut]),
    ...entries.filter((entry) => (isOfViews(entry) ? !sawAllViews : endedEarly) && entry.from === undefined),
    ...entries.filter(({ from }) => from !== undefined && !engines.expected && findings.length === 0),
  ];
  const readsTextByDefault =
    suite.config.impliesTextStream &&
    ruleOf(suite.config.channels, "text").stream &&
    !engines.actual.pool?.spec.streams;
  return {
    matched: new Set([...views.matchedEntries, ...excusing]),
    undecided: new Set(undecided),
    warnings: [
      lacked.length > 0 &&
        `${scenario.id}: the lock has no stored values that match it, so fields could not be compared with it. \`harness update\` stores them.`,
      readsTextByDefault &&
        findings.some(({ channel, known }) => channel === "text" && !known) &&
        `"text" is read as a stream, because harness.json has a terminal engine. If it is none on ${engines.actual.name}, set "stream": false for it, and update.`,
    ].filter((line) => line !== false),
    tally: sumOf([
      ...reaching(lacked).map(({ path }) =>
        partlyExcused(`${here}: the entry of known.json for ${path}, which needs stored values`),
      ),
      ...excusing.map(
        ({ from }) => from !== undefined && partlyExcused(`${here}: everything from ${from} on, as known.json says`),
      ),
    ]),
  };
}

/**
 * One scenario on one engine, against the lock or a live engine: the heart of `run` and `diff`. The stages come in this
 * order, and each gives new findings: judge, excuse, find the steps, find the causes.
 */
export async function checkScenario(session: Session, scenario: Scenario, checked: CheckedEngines): Promise<Verdict> {
  const { id, locked } = scenario;
  const { actual, reference = checked.expected, screenshots } = checked;
  const stale = checked.expected ? undefined : lockFinding(session, scenario, actual.name);
  if (stale) return unplayed(scenario, actual.name, [stale], "not played, for want of a current lock entry");
  const lacking = await missingFeatures(scenario, [checked.expected, actual]);
  if (lacking)
    return skipped(session, { ...scenario, locked: locked || checked.expected !== undefined }, actual.name, lacking);

  const pinned = locked ? session.lock.entries.get(id) : undefined;
  const expected = checked.expected ?? (pinned && lockAsEngine(pinned.rows, valuePaths(session.suite, id)));
  const engines = {
    expected,
    actual,
    third: (await missingFeatures(scenario, [checked.third])) ? undefined : checked.third,
  };
  const entries = knownEntries(session.suite, id, actual.name);
  const { every } = session.options;
  const between = every && checked.expected ? everyNth(every, movesOf(scenario)) : undefined;
  const comparison = { scenario, engines, between, allowances: allowancesOf(session.suite, id, engines, entries) };
  const pictured = { ...comparison, engines: { ...engines, actual: screenshots?.of(actual, id) ?? actual } };

  const judgement = {
    ...(await judge(pictured, { knownReplies: knownRepliesOf(session, scenario, checked, pinned) })),
    comparison,
  };
  const excused = excuse(judgement.findings, entries);
  const earlier = excused.findings.some(isOpen) ? checked.pinnedBy?.(scenario) : undefined;
  const stepped = await findSteps(judgement, excused.findings, typeof earlier === "object" ? earlier : reference);
  const flaky = excuse(
    stepped.findings,
    entries.filter(({ kind }) => kind === "flaky"),
  );
  const caused = withCauses(flaky.findings);
  const placed = scenario.isOfCalls ? await asCalls(scenario, actual, caused) : caused;
  const findings = placed.map((finding) => withRepro(session, checked, finding));

  const verdict = verdictOf(judgement, findings);
  const remarks = knownRemarks(session, judgement, [...excused.excusing, ...flaky.excusing]);
  return {
    ...verdict,
    ...remarks,
    result: {
      ...verdict.result,
      functions: scenario.isOfCalls
        ? callsByFunction(scenario, verdict.result, Object.values(judgement.plays))
        : undefined,
    },
    warnings: [
      ...verdict.warnings,
      ...(typeof earlier === "string" ? [earlier] : stepped.warnings),
      ...remarks.warnings,
    ],
    tally: sumOf([verdict.tally, remarks.tally]),
  };
}
