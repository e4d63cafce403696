import { HarnessError } from "../model/harness-error.js";
import type { Scenario } from "../model/scenario.js";
import { START } from "../model/step.js";
import { count } from "../model/words.js";
import { planOf } from "./plan.js";

/** A step as a finding names it. */
export interface StepName {
  tick?: number;
  command?: number;
}

/** The move of a step. A tick decides where both are given, unless the command is no tick. */
export function moveOfStep(scenario: Scenario, { tick, command }: StepName): number {
  const isTick = command === undefined || (tick !== undefined && scenario.commands[command]?.kind === "tick");
  if (isTick && tick === 0) return 0;
  let last = START;
  for (const step of planOf(scenario)) {
    const { at } = step;
    if (isTick && at.tick >= (tick ?? 0)) return at.move - (at.tick - (tick ?? 0));
    if (!isTick && at.command === command && at.move > last.move) return last.move + 1;
    last = at;
  }
  throw new HarnessError(
    isTick
      ? `"${scenario.id}" has ${count(last.tick, "tick")}, so there is no tick ${tick}.`
      : `Command ${command} of "${scenario.id}" is no step. Commands count from 0, it has ${scenario.commands.length}, and a checkpoint or an expect op is none.`,
  );
}
