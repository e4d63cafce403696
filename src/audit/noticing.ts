import { excuse } from "../compare/known.js";
import { allowancesOf, knownEntries } from "../judge/allowances.js";
import { judge } from "../judge/judge.js";
import { type Finding, isOpen } from "../model/finding.js";
import type { Scenario } from "../model/scenario.js";
import { type Engine, type LiveEngine, lockAsEngine } from "../play/engine.js";
import type { Session } from "../play/session.js";
import { CannotStart } from "../rpc/engine-client.js";
import { valuePaths } from "../suite/values-reader.js";

/** How many of a scenario's commands `run` needs to fail it on this engine, or `diff` against `expected`. Nothing, where it passes. */
export async function commandsToNotice(
  { suite, lock }: Session,
  scenario: Scenario,
  actual: LiveEngine,
  expected?: Engine,
): Promise<number | undefined> {
  const pinned = scenario.locked ? lock.entries.get(scenario.id) : undefined;
  const engines = {
    expected: expected ?? (pinned && lockAsEngine(pinned.rows, valuePaths(suite, scenario.id))),
    actual,
  };
  const entries = knownEntries(suite, scenario.id, actual.name);
  const stop = (findings: readonly Finding[]): boolean => findings.length > 0 && entries.length === 0;
  try {
    const { findings } = await judge(
      { scenario, engines, allowances: allowancesOf(suite, scenario.id, engines, entries) },
      { stop },
    );
    const first = excuse(findings, entries).findings.find(isOpen);
    return first && (first.at?.command ?? scenario.commands.length) + 1;
  } catch (error) {
    if (error instanceof CannotStart) return 0;
    throw error;
  }
}

/** The first of some scenarios that notices. */
export async function firstNoticing(
  session: Session,
  scenarios: readonly Scenario[],
  actual: LiveEngine,
  expected?: LiveEngine,
): Promise<Scenario | undefined> {
  for (const scenario of scenarios)
    if ((await commandsToNotice(session, scenario, actual, expected)) !== undefined) return scenario;
  return undefined;
}
