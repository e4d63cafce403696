import type { EnginePool } from "../../engines/engine-pool.js";
import type { Finding, KnownUse, Report } from "../../model/report.js";
import type { Scenario } from "../../model/scenario.js";
import { count } from "../../model/words.js";
import { inParallel } from "../../play/in-parallel.js";
import { draftReport } from "../draft-report.js";
import { inShard, select } from "../select.js";
import type { Session } from "../session.js";
import { unmatchedRules } from "../unmatched-rules.js";
import { type Contest, judgeScenario } from "./judge-scenario.js";
import type { Verdict } from "./verdict.js";

/** Holds an engine that has answered to the suite's `version`. */
export function checkVersion(
  session: Session,
  pool: EnginePool,
  report: Pick<Report, "findings" | "notVerified">,
): void {
  const { version, file } = session.suite.config;
  const [engine, implemented] = [pool.spec.name, pool.info?.implements];
  if (version === undefined || !pool.answered || implemented === version) return;
  if (implemented === undefined) {
    report.notVerified.push(
      `${engine}: that it implements version ${version}; its \`initialize\` gives no "implements"`,
    );
    return;
  }
  const message = `the engine implements version ${implemented}, but the suite is version ${version}. Bring the engine up to date, or use the suite of its version`;
  report.findings.push({
    scenario: "*",
    engine,
    kind: "lock",
    message,
    source: file?.line(["version"]),
  } satisfies Finding);
}

function knownUses({ suite }: Session, engine: string, verdicts: readonly Verdict[]): KnownUse[] {
  return suite.known
    .filter(({ entry }) => entry.engine === engine)
    .map(({ entry, source, covers }) => ({
      entry,
      source,
      covers: suite.scenarios.filter(({ id }) => covers(id)).length,
      played: verdicts.filter(
        ({ result, matched, undecided }) => matched && !undecided?.has(entry) && covers(result.id),
      ).length,
      matched: verdicts.some(({ matched }) => matched?.has(entry)),
    }));
}

function judgeEach(session: Session, scenarios: Scenario[], contest: Contest, pools: EnginePool[]): Promise<Verdict[]> {
  let done = 0;
  const step = (): void =>
    session.progress({ kind: "step", doing: contest.actual.name, done: done++, total: scenarios.length });
  step();
  return inParallel(scenarios, session.jobs(pools), (scenario) => judgeScenario(session, scenario, contest), {
    each: ({ result }) => {
      session.progress({ kind: "scenario", result });
      step();
    },
    stopAt: ({ result }) => session.options.bail === true && result.status === "fail",
  });
}

/** Judges the selected scenarios in each contest, one contest after another. The report is not yet concluded. */
export async function judgeSuite(session: Session, command: "run" | "diff", contests: Contest[]): Promise<Report> {
  const { shard, bail } = session.options;
  const scenarios = select(session.suite, session.options).filter((_, position) => inShard(position, shard));
  const report = draftReport(
    session,
    command,
    contests.map(({ actual }) => actual.name),
  );
  report.against = contests[0]?.expected?.name;
  report.known = [];
  for (const contest of contests) {
    const { expected, actual, witness } = contest;
    const pools = [expected, actual, witness].flatMap((side) => side?.pool ?? []);
    const bailed = bail && report.scenarios.some(({ status }) => status === "fail");
    const verdicts = bailed ? [] : await judgeEach(session, scenarios, contest, pools);
    for (const { result, findings, warnings, notVerified } of verdicts) {
      report.scenarios.push(result);
      report.findings.push(...findings);
      report.warnings.push(...warnings);
      report.notVerified.push(...notVerified);
    }
    report.known.push(...knownUses(session, actual.name, verdicts));
    const left = scenarios.length - verdicts.length;
    if (left > 0) report.notVerified.push(`${actual.name}: ${count(left, "scenario")} that --bail left unplayed`);
    for (const side of bailed ? [] : [expected, actual]) if (side?.pool) checkVersion(session, side.pool, report);
    await session.closeEngines();
  }
  if (!report.suite.selection) report.unmatched = unmatchedRules(session);
  return report;
}
