import { locateFailures } from "../check/locate-failures.js";
import { NO_ALLOWANCES } from "../compare/compare-view.js";
import { failureFindings } from "../judge/failure-findings.js";
import { judge } from "../judge/judge.js";
import { lastWords } from "../judge/last-words.js";
import { checkVersion } from "../judge/lock-findings.js";
import { itemsOf } from "../judge/tally-play.js";
import { type Verdict, verdictOf } from "../judge/verdict.js";
import { type Finding, WHOLE_SUITE } from "../model/finding.js";
import type { Row } from "../model/observation.js";
import type { Draft } from "../model/report.js";
import type { Scenario } from "../model/scenario.js";
import { account, passes, sumOf, totalsOf } from "../model/tally.js";
import { checkingViews } from "../play/check-views.js";
import { commandLine } from "../play/command-line.js";
import { type Engine, type LiveEngine, lockAsEngine, withOptions } from "../play/engine.js";
import { inParallel } from "../play/in-parallel.js";
import { planOf } from "../play/plan.js";
import { playAlone } from "../play/play-alone.js";
import type { Session } from "../play/session.js";
import type { ReplyDigests } from "../suite/reply-digests.js";
import { VALUES_SUFFIX } from "../suite/values-reader.js";
import { ValuesWriter } from "../suite/values-writer.js";
import type { Spool } from "./spool.js";

const WAYS_OUT =
  'An update moves no outcome that a scenario asserts. If the change is meant, give the command the "reason" that it now gets, or remove the one that it has. For recorded play, set "outcomes": "locked" in the scenario. Otherwise mend the engine.';

/** A scenario as an engine played it, not yet in the lock. */
export interface Pin {
  scenario: Scenario;
  rows: Row[];
  /** The spooled values. They are kept even where the suite stores none, to show how two plays differ. */
  valuesPath: string;
  replies: ReplyDigests;
}

/** The pins of scenarios that played cleanly twice; or with no pins, what went wrong. */
export interface Pinned extends Pick<Draft, "findings" | "warnings" | "tally" | "scenarios" | "refused"> {
  pins?: Pin[];
}

/** Plays a scenario once, and spools its values. */
export async function playFirst(
  { suite, viewing }: Session,
  scenario: Scenario,
  engine: Engine,
  spool: Spool,
): Promise<{ pin: Pin; findings: Finding[] }> {
  const format = suite.config.values === "text" ? "text" : "compressed";
  const valuesPath = spool.newPath(VALUES_SUFFIX[format]);
  const values = new ValuesWriter(valuesPath, format);
  const matched = new Set<string>();
  const replies: ReplyDigests = { digests: [], matched: [], bytes: 0 };
  const pinning = withOptions(checkingViews(engine, suite.schema), { pinning: true, viewing: { ...viewing, matched } });
  try {
    const played = await playAlone(pinning, planOf(scenario), async (seen) => {
      if (seen.kind !== "checkpoint" || !scenario.locked) return;
      replies.digests.push(seen.replyDigest);
      replies.bytes += seen.bytes;
      await values.add(seen.label, seen.values().texts ?? new Map());
    });
    for (const name of matched) viewing.matched.add(name);
    const findings = await locateFailures(
      { scenario, engines: { actual: engine } },
      failureFindings(scenario, engine.name, played),
    );
    return {
      pin: { scenario, rows: played.rows, valuesPath, replies: { ...replies, matched: [...matched].sort() } },
      findings,
    };
  } finally {
    await values.close();
  }
}

async function playAgain({ scenario, rows, valuesPath }: Pin, actual: Engine): Promise<Verdict> {
  const expected = scenario.locked ? { ...lockAsEngine(rows, [valuesPath]), name: "its first play" } : undefined;
  return verdictOf(await judge({ scenario, engines: { expected, actual }, allowances: NO_ALLOWANCES }));
}

/** Plays everything twice, the second time in new processes and in reverse order. */
export async function playTwice(
  session: Session,
  engine: LiveEngine,
  scenarios: Scenario[],
  spool: Spool,
): Promise<Pinned> {
  const pass = <T, R>(doing: string, items: T[], work: (item: T) => Promise<R>): Promise<R[]> => {
    let done = 0;
    const each = (): void => session.progress({ kind: "step", doing, done: ++done, total: items.length });
    return inParallel(items, session.jobs([engine]), work, { each });
  };
  const first = await pass("first play", scenarios, (scenario) => playFirst(session, scenario, engine, spool));
  const [version, late] = [checkVersion(session.suite, engine.pool), await lastWords(session)];
  const failed = [...first, late, version]
    .flatMap(({ findings = [] }) => findings)
    .map((finding) =>
      finding.kind === "outcome"
        ? { ...finding, message: `${finding.message}.\n${WAYS_OUT}` }
        : {
            ...finding,
            repro: commandLine(session, finding.scenario === WHOLE_SUITE ? ["update"] : ["update", finding.scenario], [
              engine.name,
            ]),
          },
    );
  if (failed.length > 0)
    return { findings: failed, warnings: late.warnings, tally: sumOf([version.tally]), scenarios: [] };
  const pins = first.map(({ pin }) => pin);
  const verdicts = await pass("second play", pins.toReversed(), (pin) => playAgain(pin, engine));
  const repro = commandLine(session, ["selftest"], [engine.name]);
  const flaky = verdicts
    .flatMap(({ findings }) => findings.filter(({ rank }) => rank !== "downstream"))
    .map(
      (finding) =>
        ({ ...finding, kind: "flaky", cause: null, message: `on a second play, ${finding.message}`, repro }) as Finding,
    );
  const later = await lastWords(session);
  const findings = [...flaky, ...later.findings];
  const amount = scenarios.reduce((sum, scenario) => sum + itemsOf(scenario), 0);
  const tally = account({ amount, noun: "check" }, sumOf([version, ...verdicts].map((part) => part.tally)));
  return {
    pins: findings.length === 0 && passes(totalsOf(tally)) ? pins : undefined,
    findings,
    warnings: [...late.warnings, ...later.warnings],
    tally,
    scenarios: verdicts.map(({ result }) => result),
    refused:
      flaky.length > 0
        ? "two plays of the same scenarios differ, so the engine is flaky or leaks state between games. Mend it, or `ignore` the field in harness.json."
        : undefined,
  };
}
