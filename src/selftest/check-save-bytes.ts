import type { Scenario } from "../model/scenario.js";
import { type LiveEngine, withOptions } from "../play/engine.js";
import { movesOf } from "../play/plan.js";
import { playAlone } from "../play/play-alone.js";
import { planUpTo } from "../play/stretch.js";

const [MAX_SCENARIOS, MAX_MOVES] = [4, 500];

async function saveAfter(engine: LiveEngine, scenario: Scenario): Promise<string | undefined> {
  let data: string | undefined;
  const plan = planUpTo(scenario, Math.min(MAX_MOVES, movesOf(scenario)), (at) => [{ kind: "save", at, shown: true }]);
  await playAlone(withOptions(engine, { fresh: true }), plan, (seen) => {
    if (seen.kind === "save") data = seen.data;
  });
  return data;
}

/** No law asks for equal bytes, but a game that hashes its saves to find a desync needs them. */
export async function saveBytesWarning(
  engine: LiveEngine,
  scenarios: readonly Scenario[],
): Promise<string | undefined> {
  for (const scenario of scenarios.slice(0, MAX_SCENARIOS)) {
    const [first, second] = await Promise.all([saveAfter(engine, scenario), saveAfter(engine, scenario)]);
    if (first !== undefined && second !== undefined && first !== second)
      return `equal games give different saves, as in ${scenario.id}. Play is not changed, but the saves cannot be compared. Look for a set's order, a time or an address in them.`;
  }
  return undefined;
}
