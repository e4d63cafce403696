import { MAX_CHECKPOINTS } from "../model/scenario.js";
import type { FiledScenario } from "../suite/read-scenarios.js";
import { checkpointsIn, planOf } from "./plan.js";

/** Adds a problem to the scenario's file for each repeated label, and for too many checkpoints. */
export function checkLabels(scenario: FiledScenario): void {
  const { file, commands, pathOf } = scenario;
  const ticks = commands.reduce((sum, command) => sum + (command.kind === "tick" ? command.times : 1), 0);
  if (!Number.isSafeInteger(ticks)) file.problem(["commands"], 'the "times" add up to more than 2^53. Lower them.');
  // The planner's own labels never repeat, so only those that the scenario writes need remembering.
  const writers = new Map(
    commands.flatMap((command, i) => (command.kind === "checkpoint" ? [[command.label, i]] : [])),
  );
  const seen = new Set<string>();
  let total = 0;
  for (const { label, at } of checkpointsIn(planOf(scenario))) {
    if (++total > MAX_CHECKPOINTS) {
      file.problem(
        pathOf(at.command),
        'here the scenario passes the limit of 1,000,000 checkpoints. Raise "checkpointEvery", or split the scenario.',
      );
      return;
    }
    const writer = writers.get(label);
    if (writer === undefined) continue;
    if (seen.has(label)) {
      file.problem(
        [...pathOf(writer), "label"],
        `the label "${label}" is used twice. Each checkpoint needs its own, and "start", "final" and the labels of ticks are taken.`,
      );
    }
    seen.add(label);
  }
}
