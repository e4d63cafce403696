import { adding, draftReport, unmatchedRules } from "../judge/draft-report.js";
import { checkVersion } from "../judge/lock-findings.js";
import { itemsOf } from "../judge/tally-play.js";
import { excusedByKnown, excusedByRules } from "../judge/tally-rules.js";
import type { Verdict } from "../judge/verdict.js";
import type { EngineSpec } from "../model/engine-spec.js";
import { isOpen } from "../model/finding.js";
import type { Draft, DraftOf } from "../model/report.js";
import type { Scenario } from "../model/scenario.js";
import { account, excused, partlyExcused, sumOf, type TallyPart, unchecked } from "../model/tally.js";
import { byText, count, listSome } from "../model/words.js";
import { commandLine } from "../play/command-line.js";
import { typedEngines } from "../play/engine-choice.js";
import { inParallel } from "../play/in-parallel.js";
import type { Session } from "../play/session.js";
import { inShard, select } from "../suite/select.js";
import { type CheckedEngines, checkScenario } from "./check-scenario.js";
import { withDrift } from "./drift.js";
import { knownUses, strayEntryWarnings } from "./known-uses.js";

/** An engine that agrees with its own program has shown only that it repeats itself. */
function heldAgainstItself({ expected, actual }: CheckedEngines): TallyPart {
  const [first, second] = [expected?.pool.spec, actual.pool.spec];
  const programOf = ({ command, cwd, env }: EngineSpec): string => JSON.stringify([command, cwd, env]);
  const taken = [first, second]
    .flatMap((spec) => spec?.revision?.taken ?? [])
    .filter((name) => !name.endsWith("harness.json"));
  if (taken.length > 0)
    return partlyExcused(`what has changed in ${listSome([...new Set(taken)])}, which --with takes from the work tree`);
  if (!first || programOf(first) !== programOf(second)) return undefined;
  const both =
    first.name === second.name
      ? `${first.name} was held against itself`
      : `${first.name} and ${second.name} are one program`;
  return JSON.stringify(first.build) === JSON.stringify(second.build)
    ? partlyExcused(`anything but that it repeats itself: ${both}`)
    : unchecked(1, `${both}, which the later of their builds has made. Have each build write a file of its own`);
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
function explainCommands(session: Session, { findings, engines, against }: Draft): Record<string, string> | undefined {
  const { scenarios = [], rule = [] } = session.options;
  const inPlay = new Set(findings.filter((finding) => isOpen(finding) && finding.at).map(({ engine }) => engine));
  const commands = [...inPlay].sort(byText).map((engine) => [
    engine,
    commandLine(
      session,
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
): Promise<DraftOf<"run" | "diff">> {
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
    const left = scenarios.slice(verdicts.length);
    const items = (some: Scenario[]): number =>
      some.reduce((sum, scenario) => sum + itemsOf(scenario, expected !== undefined || scenario.locked), 0);
    const uses = await knownUses(session, checked, verdicts);
    const tally = account(
      { amount: items(scenarios), noun: "check", of: actual.name },
      sumOf(verdicts.map((verdict) => verdict.tally)),
      bail && excused(items(left), `${actual.name}: ${count(left.length, "scenario")} that --bail left unplayed`),
    );
    report = adding(
      report,
      verdicts.map(({ findings, warnings }) => ({ findings, warnings })),
      { tally: sumOf([tally, heldAgainstItself(checked), ...excusedByKnown(uses)]) },
      (bailed ? [] : [expected?.pool.spec.revision ? undefined : expected, actual]).flatMap((engine) =>
        engine ? checkVersion(session.suite, engine.pool) : [],
      ),
    );
    report.scenarios = report.scenarios.concat(verdicts.map(({ result }) => result));
    report.known = [...(report.known ?? []), ...uses];
    await session.closeEngines();
  }
  report = adding(report, {
    tally: sumOf(excusedByRules(session.suite.config)),
    warnings: strayEntryWarnings(session.suite, typedEngines(session)),
  });
  return {
    ...(session.options.drift ? await withDrift(session, report) : report),
    unmatched: report.suite.selection ? undefined : unmatchedRules(session),
    explain: explainCommands(session, report),
  };
}
