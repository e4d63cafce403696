import { addingAll, draftReport, unmatchedRules } from "../judge/draft-report.js";
import { checkVersion } from "../judge/lock-findings.js";
import type { Verdict } from "../judge/verdict.js";
import { isOpen } from "../model/finding.js";
import type { KnownUse, Report, ReportOf } from "../model/report.js";
import type { Scenario } from "../model/scenario.js";
import { byText, count } from "../model/words.js";
import { inParallel } from "../play/in-parallel.js";
import type { Session } from "../play/session.js";
import { inShard, select } from "../suite/select.js";
import { type CheckedEngines, checkScenario } from "./check-scenario.js";
import { withDrift } from "./drift.js";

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

function checkEach(session: Session, scenarios: Scenario[], checked: CheckedEngines): Promise<Verdict[]> {
  const { expected, actual, third } = checked;
  let done = 0;
  const step = (): void =>
    session.progress({ kind: "step", doing: actual.name, done: done++, total: scenarios.length });
  step();
  return inParallel(
    scenarios,
    session.jobs([expected, actual, third]),
    (scenario) => checkScenario(session, scenario, checked),
    {
      each: ({ result }) => {
        session.progress({ kind: "scenario", result });
        step();
      },
      stopAt: ({ result }) => session.options.bail === true && result.status === "fail",
    },
  );
}

/** The same selection, since lines are ranked against the steps that agree in all of it. */
function explainCommands(session: Session, { findings, engines, against }: Report): Record<string, string> | undefined {
  const { scenarios = [], rule = [] } = session.options;
  const inPlay = new Set(findings.filter((finding) => isOpen(finding) && finding.at).map(({ engine }) => engine));
  const commands = [...inPlay].sort(byText).map((engine) => [
    engine,
    session.commandLine(
      ["explain", ...scenarios],
      against === undefined ? [engine] : [against, ...engines],
      rule.map((id) => `--rule=${id}`),
    ),
  ]);
  return commands.length > 0 ? Object.fromEntries(commands) : undefined;
}

/** Checks the selected scenarios in one pass after another. The report is not yet concluded. */
export async function checkSuite(
  session: Session,
  command: "run" | "diff",
  passes: CheckedEngines[],
): Promise<ReportOf<"run" | "diff">> {
  const { shard, bail } = session.options;
  const isUrgent = ({ id }: Scenario): number => Number(session.options.first?.has(id) ?? false);
  const scenarios = select(session.suite, session.options)
    .filter((_, position) => inShard(position, shard))
    .sort((a, b) => isUrgent(b) - isUrgent(a));
  let report = {
    ...draftReport(
      session,
      command,
      passes.map(({ actual }) => actual.name),
    ),
    against: passes[0]?.expected?.name,
  };
  for (const checked of passes) {
    const { expected, actual } = checked;
    const bailed = bail && report.scenarios.some(({ status }) => status === "fail");
    const verdicts = bailed ? [] : await checkEach(session, scenarios, checked);
    const left = scenarios.length - verdicts.length;
    report = addingAll(report, [
      ...verdicts,
      { notVerified: left > 0 ? [`${actual.name}: ${count(left, "scenario")} that --bail left unplayed`] : [] },
      ...(bailed ? [] : [expected?.pool.spec.revision ? undefined : expected, actual]).flatMap((engine) =>
        engine ? checkVersion(session.suite, engine.pool) : [],
      ),
    ]);
    report.scenarios = report.scenarios.concat(verdicts.map(({ result }) => result));
    report.known = [...(report.known ?? []), ...knownUses(session, actual.name, verdicts)];
    await session.closeEngines();
  }
  return {
    ...(session.options.drift ? await withDrift(session, report) : report),
    unmatched: report.suite.selection ? undefined : unmatchedRules(session),
    explain: explainCommands(session, report),
  };
}
