import { allowancesOf } from "../judge/allowances.js";
import type { Addition } from "../judge/draft-report.js";
import { AT_FIRST_FINDING, judge } from "../judge/judge.js";
import type { Row } from "../model/observation.js";
import type { Scenario } from "../model/scenario.js";
import type { Step } from "../model/step.js";
import { agreed, differing } from "../model/tally.js";
import { commandLine } from "../play/command-line.js";
import { type Engine, edited, lockAsEngine } from "../play/engine.js";
import { flatMapSteps, type PlanEdit } from "../play/plan-edits.js";
import type { Session } from "../play/session.js";

/** One command to do without, and the rows of the scenario that has it. */
export interface AuditedCommand {
  scenario: Scenario;
  rows: Row[];
  index: number;
}

const isOf = (step: Step, index: number): boolean => step.kind === "request" && step.at.command === index;

/** The checkpoints stay where they were, so that only a view or an outcome can give the change away. */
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
async function isNoticed(
  { suite }: Session,
  { scenario, rows, index }: AuditedCommand,
  engine: Engine,
  edit: PlanEdit,
): Promise<boolean> {
  const allowances = allowancesOf(suite, scenario.id, { actual: engine }, []);
  // A tolerance needs the values, which only a second live play has.
  const isTolerant = [...suite.config.channels.keys()].some((channel) => allowances.tolerances(channel).length > 0);
  // An engine that ignored a command would still give it an outcome, so that one is kept off the stream on both sides.
  const unlocking: PlanEdit = (plan) =>
    flatMapSteps(plan, (step) => [isOf(step, index) ? ({ ...step, locked: undefined } as Step) : step]);
  const expected = isTolerant || scenario.outcomes ? edited(engine, unlocking) : lockAsEngine(rows, []);
  const engines = { expected: scenario.locked ? expected : undefined, actual: edited(engine, edit) };
  return (await judge({ scenario, engines, allowances }, AT_FIRST_FINDING)).findings.length > 0;
}

/** Plays a scenario without one command, or with one tick fewer, and says so if the suite would not miss it. */
export async function tryWithout(session: Session, audited: AuditedCommand, engine: Engine): Promise<Addition> {
  const { scenario, index } = audited;
  const command = scenario.commands[index];
  const nudges = command?.kind === "tick" && command.times > 1;
  if (nudges && (await isNoticed(session, audited, engine, oneTickShort(index)))) return { tally: agreed(1) };
  const source = scenario.source(index);
  if (await isNoticed(session, audited, engine, dropping(index)))
    return {
      tally: agreed(1),
      warnings: nudges ? [`${source}: with one tick fewer here, no digest and no outcome moves.`] : [],
    };
  const what = command?.kind === "engine" ? `the command "${command.op}"` : "this tick";
  const message = `without ${what}, no outcome moves, and no view but within its tolerance, so an engine that ignored it would pass. Add a checkpoint after it, show its effect in a view, or remove it`;
  const repro = commandLine(session, ["audit", scenario.id], [engine.name]);
  return {
    tally: differing(1),
    findings: [
      { scenario: scenario.id, engine: engine.name, kind: "survivor", message, command: index, source, repro },
    ],
  };
}
