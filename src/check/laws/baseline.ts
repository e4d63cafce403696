import { ruleOf } from "../../model/channel-rules.js";
import type { Failure } from "../../model/observation.js";
import type { Scenario } from "../../model/scenario.js";
import type { Plan } from "../../model/step.js";
import type { Engine } from "../../play/engine.js";
import { THREW } from "../../play/outcomes.js";
import { planOf } from "../../play/plan.js";
import { flatMapSteps } from "../../play/plan-edits.js";
import { playAlone } from "../../play/play-alone.js";
import type { Viewing } from "../../play/viewing.js";
import type { ShortNumbers } from "./short-numbers.js";

/** What one plain play of a scenario shows of the engine. */
export interface Baseline {
  scenario: Scenario;
  failures: Failure[];
  /** The moves of the commands that were refused. */
  refusals: number[];
  moves: number;
  /** Each channel's distinct digests, up to two. */
  digests: Map<string, Set<string>>;
  streamed: boolean;
}

/** Whether the engine is right is for `run` to say, so commands may have any outcome and `expect` ops are left out. */
export function lawPlan(scenario: Scenario): Plan {
  return flatMapSteps(planOf(scenario), (step) => {
    if (step.kind === "request" && step.method === "command") return [{ ...step, wanted: "any" }];
    return step.kind === "look" && step.purpose === "expect" ? [] : [step];
  });
}

/** The scenario with nothing in the place of its reloads, so that the other commands keep their lines. */
export function withoutReloads(scenario: Scenario): Scenario {
  const nothing = { kind: "expect", path: "" } as const;
  return { ...scenario, commands: scenario.commands.map((command) => (command.kind === "reload" ? nothing : command)) };
}

export async function playBaseline(
  scenario: Scenario,
  engine: Engine,
  { rules }: Viewing,
  numbers?: ShortNumbers,
): Promise<Baseline> {
  const baseline: Baseline = { scenario, failures: [], refusals: [], moves: 0, digests: new Map(), streamed: false };
  const { failures } = await playAlone(engine, lawPlan(scenario), (seen) => {
    // A function that throws leaves an event, and that is the contract.
    if (seen.kind === "outcome" && !seen.outcome.ok && seen.outcome.reason !== THREW && seen.at.command >= 0)
      baseline.refusals.push(seen.at.move);
    if (seen.kind !== "checkpoint") return;
    baseline.moves = seen.at.move;
    if (numbers?.wantsMore) numbers.add([...seen.values().raw.values()]);
    for (const [channel, digest] of seen.digests) {
      const distinct = baseline.digests.get(channel) ?? new Set();
      baseline.digests.set(channel, distinct.size < 2 ? distinct.add(digest) : distinct);
      baseline.streamed ||=
        ruleOf(rules, channel).stream && (seen.values().raw.get(channel) as { length: number }).length > 0;
    }
  });
  return { ...baseline, failures };
}
