import type { Scenario } from "../model/scenario.js";
import type { Engine } from "./engine.js";
import { playAlone } from "./play-alone.js";
import { planUpTo } from "./stretch.js";

/** What an engine saves after some moves of a scenario, in base64. */
export async function saveAfter(engine: Engine, scenario: Scenario, moves: number): Promise<string | undefined> {
  let data: string | undefined;
  const plan = planUpTo(scenario, moves, (at) => [{ kind: "save", at, shown: true }]);
  await playAlone(engine, plan, (seen) => {
    if (seen.kind === "save") data = seen.data;
  });
  return data;
}
