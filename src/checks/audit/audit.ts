import { NO_ALLOWANCES } from "../../compare/compare-view.js";
import { digestOfText } from "../../json/node-digest.js";
import type { Row } from "../../model/observation.js";
import type { Report } from "../../model/report.js";
import type { Scenario } from "../../model/scenario.js";
import type { Step } from "../../model/step.js";
import { byText, count } from "../../model/words.js";
import { inParallel } from "../../play/in-parallel.js";
import { flatMapSteps, type PlanEdit } from "../../play/plan-edits.js";
import { draftReport } from "../draft-report.js";
import { findFlakiness } from "../judge/flaky.js";
import { allowancesOf } from "../judge/judge-scenario.js";
import { Scorecard } from "../judge/scorecard.js";
import { edited, liveSide, pinnedSide, type Side, tapped } from "../judge/sides.js";
import { missingFeatures } from "../judge/verdict.js";
import { select } from "../select.js";
import { Session, type SessionOptions } from "../session.js";
import { opWarnings, StillFields } from "./coverage.js";

export interface AuditOptions extends SessionOptions {
  /** Seconds, after which no more commands are tried. */
  time?: number;
}

/** One command to do without, and the rows of the scenario that has it. */
interface Target {
  scenario: Scenario;
  rows: Row[];
  index: number;
}

const isOf = (step: Step, index: number): boolean => step.kind === "request" && step.at.command === index;

/** The checkpoints stay where they were, so that only a digest or an outcome can give the change away. */
const dropping =
  (index: number): PlanEdit =>
  (plan) =>
    flatMapSteps(plan, (step) => (isOf(step, index) ? [] : [step]));

const oneTickShort =
  (index: number): PlanEdit =>
  (plan) => {
    let nudged = false;
    return flatMapSteps(plan, (step) => {
      if (nudged || step.kind !== "request" || !isOf(step, index)) return [step];
      nudged = true;
      const times = (step.params.times as number) - 1;
      return times > 0 ? [{ ...step, params: { ...step.params, times } }] : [];
    });
  };

/** Whether `run` would fail an engine that played the edited plan. */
async function isNoticed(session: Session, { scenario, rows }: Target, side: Side, edit: PlanEdit): Promise<boolean> {
  const allowances = allowancesOf(session, scenario.id, { actual: side }, []);
  // A tolerance needs the values, which only a second live play has.
  const isTolerant = [...session.viewing.rules.keys()].some((channel) => allowances.tolerances(channel).length > 0);
  const expected = isTolerant ? side : pinnedSide(rows, []);
  const match = {
    scenario,
    parties: { expected: scenario.locked ? expected : undefined, actual: edited(side, edit) },
    allowances,
  };
  return (await Scorecard.of(match, { stop: ({ findings }) => findings.length > 0 })).findings.length > 0;
}

async function tryTarget(session: Session, target: Target, side: Side, report: Report): Promise<void> {
  const { scenario, index } = target;
  const command = scenario.commands[index];
  const nudges = command?.kind === "tick" && command.times > 1;
  if (nudges && (await isNoticed(session, target, side, oneTickShort(index)))) return;
  const source = scenario.source(index);
  if (await isNoticed(session, target, side, dropping(index))) {
    if (nudges) report.warnings.push(`${source}: with one tick fewer here, no digest and no outcome moves.`);
    return;
  }
  const what = command?.kind === "engine" ? `the command "${command.op}"` : "this tick";
  const message = `without ${what}, no outcome moves, and no view but within its tolerance, so an engine that ignored it would pass. Add a checkpoint after it, show its effect in a view, or remove it`;
  const repro = session.commandLine(["audit", scenario.id], [side.name]);
  report.findings.push({
    scenario: scenario.id,
    engine: side.name,
    kind: "survivor",
    message,
    command: index,
    source,
    repro,
  });
}

/** Plays a scenario unchanged, twice: an engine that fails or varies by itself would seem to notice everything. */
async function targetsOf(scenario: Scenario, side: Side, fields: StillFields, report: Report): Promise<Target[]> {
  const lacking = await missingFeatures(scenario, [side]);
  if (lacking) {
    report.notVerified.push(`${scenario.id}: skipped, as ${lacking}`);
    return [];
  }
  const actual = tapped(side, (seen) => void (seen.kind === "checkpoint" && fields.add(seen.views)));
  const first = await Scorecard.of({ scenario, parties: { actual }, allowances: NO_ALLOWANCES });
  const { rows } = first.trails.actual;
  const parties = { expected: scenario.locked ? pinnedSide(rows, []) : undefined, actual: side };
  const second = first.findings.length > 0 ? first : await Scorecard.of({ ...first.match, parties });
  if (second.findings.length > 0) {
    const flaky = second === first ? undefined : await findFlakiness(second);
    report.findings.push(...(flaky ? [flaky] : second.findings));
    report.notVerified.push(`${scenario.id}: not audited, as it does not play cleanly`);
    return [];
  }
  return scenario.commands.flatMap((command, index) =>
    (command.kind === "engine" || command.kind === "tick") && !command.refusal ? { scenario, rows, index } : [],
  );
}

/** Would this suite notice an engine that ignored one of its commands? */
export function audit(options: AuditOptions): Promise<Report> {
  return Session.run(options, { lock: false }, async (session) => {
    const scenarios = select(session.suite, options);
    const pool = await session.oneEngine();
    const deadline = performance.now() + (options.time ?? Number.POSITIVE_INFINITY) * 1000;
    const [side, jobs, fields] = [liveSide(pool, session.viewing), session.jobs([pool, pool]), new StillFields()];
    const report = draftReport(session, "audit", [side.name]);
    const targets = (await inParallel(scenarios, jobs, (scenario) => targetsOf(scenario, side, fields, report))).flat();
    // In this order, whatever the time allows is a fair sample of the whole suite.
    const shuffled = targets
      .map((target) => ({ target, key: digestOfText(`${target.scenario.id} ${target.index}`) }))
      .sort((a, b) => byText(a.key, b.key));
    let tried = 0;
    await inParallel(shuffled, jobs, async ({ target }) => {
      if (tried > 0 && performance.now() > deadline) return;
      session.progress({ kind: "step", doing: "audit", done: tried++, total: targets.length });
      await tryTarget(session, target, side, report);
    });
    if (tried < targets.length)
      report.notVerified.push(`${count(targets.length - tried, "command")}: --time allowed a sample of ${tried}`);
    report.findings.sort((a, b) => (a.command ?? 0) - (b.command ?? 0));
    report.warnings = report.warnings.concat(opWarnings(scenarios, session.suite.schema), fields.warnings);
    return session.finish({ ...report, audit: { tried, total: targets.length } });
  });
}
