import type { Scenario } from "../model/scenario.js";
import { type LiveEngine, withOptions } from "../play/engine.js";
import { movesOf } from "../play/plan.js";
import { saveAfter } from "../play/save-after.js";

const [MAX_SCENARIOS, MAX_MOVES] = [4, 500];

/** No law asks for equal bytes, but a game that hashes its saves to find a desync needs them. */
export async function saveBytesWarning(
  engine: LiveEngine,
  scenarios: readonly Scenario[],
): Promise<string | undefined> {
  for (const scenario of scenarios.slice(0, MAX_SCENARIOS)) {
    const save = () =>
      saveAfter(withOptions(engine, { fresh: true }), scenario, Math.min(MAX_MOVES, movesOf(scenario)));
    const [first, second] = await Promise.all([save(), save()]);
    if (first !== undefined && second !== undefined && first !== second)
      return `equal games give different saves, as in ${scenario.id}. Play is not changed, but the saves cannot be compared. Look for a set's order, a time or an address in them.`;
  }
  return undefined;
}
