import { excuse } from "../compare/known.js";
import { allowancesOf, knownEntries } from "../judge/allowances.js";
import { judge } from "../judge/judge.js";
import { type Finding, isOpen } from "../model/finding.js";
import type { Scenario } from "../model/scenario.js";
import { type LiveEngine, lockAsEngine } from "../play/engine.js";
import type { Session } from "../play/session.js";
import { CannotStart } from "../rpc/engine-client.js";
import { valuePaths } from "../suite/values-reader.js";

/** Whether `run` would fail a scenario on this engine, or `diff` against `expected`. It stops at the first difference. */
export async function isNoticed(
  { suite, lock }: Session,
  scenario: Scenario,
  actual: LiveEngine,
  expected?: LiveEngine,
): Promise<boolean> {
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
    return excuse(findings, entries).findings.some(isOpen);
  } catch (error) {
    if (error instanceof CannotStart) return true;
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
  for (const scenario of scenarios) if (await isNoticed(session, scenario, actual, expected)) return scenario;
  return undefined;
}
