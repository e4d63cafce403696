import type { FailureFinding } from "../model/finding.js";
import type { Failure } from "../model/observation.js";
import type { Scenario } from "../model/scenario.js";
import type { Place } from "../model/step.js";
import { labelsOf, movesOf } from "../play/plan.js";
import { ticksOf } from "../play/plan-edits.js";
import type { Play } from "../play/play-alone.js";

/** The members that place a finding at a step. */
export function stepFields(
  scenario: Scenario,
  at: Place,
): Pick<FailureFinding, "command" | "tick" | "op" | "afterReload" | "source" | "at"> {
  const command = scenario.commands[at.command];
  const earlier = scenario.commands.slice(0, Math.max(0, at.command));
  const previous = earlier.findLast(({ kind }) => kind !== "checkpoint" && kind !== "expect");
  const afterReload = previous?.kind === "reload" && movesOf({ ...scenario, commands: earlier }) === at.move - 1;
  return {
    command: command && at.command,
    tick: at.tick,
    op: command?.kind === "engine" ? command.op : command?.kind,
    afterReload: afterReload || undefined,
    source: scenario.source(at.command),
    at,
  };
}

export function failureFinding(scenario: Scenario, engine: string, failure: Failure): FailureFinding {
  const { finding: kind, message, channel, differences, omitted, at, step, log, refusals, error } = failure;
  const after = at.move - Math.max(1, step ? ticksOf(step) : 0);
  return {
    scenario: scenario.id,
    engine,
    kind,
    message,
    channel,
    ...stepFields(scenario, at),
    differences,
    omitted,
    after,
    refusals,
    error,
    log: log || undefined,
  };
}

/** The label of the checkpoint that was due after `reached` of them, whether or not the play got there. */
export function labelDue(scenario: Scenario, { rows }: Play, reached: number): string | undefined {
  return rows[reached]?.label ?? labelsOf(scenario)[reached];
}

/** What is wrong with a play, whatever it might be compared with. */
export function failureFindings(scenario: Scenario, engine: string, played: Play): FailureFinding[] {
  return played.failures.map((failure) => ({
    ...failureFinding(scenario, engine, failure),
    label: labelDue(scenario, played, failure.reached),
  }));
}
