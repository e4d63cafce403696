import type { EnginePool } from "../engines/engine-pool.js";
import { type Finding, WHOLE_SUITE } from "../model/finding.js";
import type { Scenario } from "../model/scenario.js";
import { unclaimed } from "../model/tally.js";
import { commandLine } from "../play/command-line.js";
import { labelsOf } from "../play/plan.js";
import type { Session } from "../play/session.js";
import { type LockEntry, lockFileOf, orphanIds } from "../suite/lock.js";
import type { Suite } from "../suite/suite.js";
import type { Addition } from "./draft-report.js";

function labelsMatch(scenario: Scenario, { rows }: LockEntry): boolean {
  const labels = labelsOf(scenario);
  return labels.length === rows.length && rows.every(({ label }, i) => label === labels[i]);
}

/** Why the lock cannot judge this scenario, if it cannot. No engine is to blame. */
export function lockFinding(session: Session, scenario: Scenario, engine: string): Finding | undefined {
  const entry = session.lock.entries.get(scenario.id);
  const changed = entry && ((entry.input ?? scenario.input) !== scenario.input || !labelsMatch(scenario, entry));
  if (!scenario.locked || (entry && !changed)) return undefined;
  const message = entry
    ? "the scenario changed since it was pinned (its commands, a file that it names, or a channel's rules), so the engine was not judged"
    : "the lock has no entry for the scenario, so the engine was not judged";
  const filter = session.lock.entries.size > 0 ? [scenario.id] : [];
  const repro = commandLine(session, ["update", ...filter], pinningEngine(session, engine));
  return { scenario: scenario.id, engine, kind: "lock", message, source: scenario.source(-1), repro };
}

/** The `--engine` that an `update` needs: none where there is a reference. */
function pinningEngine({ suite }: Session, engine: string): string[] {
  return suite.config.reference === undefined && engine ? [engine] : [];
}

export function orphanFindings(session: Session, engine: string): Finding[] {
  return orphanIds(session.suite.scenarios, session.lock).map((id) => ({
    scenario: id,
    engine,
    kind: "lock",
    message: "the lock has an entry that no scenario uses. Bring the scenario back, or update to remove the entry",
    source: session.suite.folder.shown(lockFileOf(session.lock, id)),
    repro: commandLine(session, ["update"], pinningEngine(session, engine)),
  }));
}

/** Holds an engine that has answered to the suite's `version`. */
export function checkVersion({ config }: Suite, { spec, info, answered }: EnginePool): Addition {
  const { version, file } = config;
  const [engine, implemented] = [spec.name, info?.implements];
  if (version === undefined || !answered || implemented === version) return {};
  if (implemented === undefined)
    return {
      tally: unclaimed(`${engine}: that it implements version ${version}; its \`initialize\` gives no "implements"`),
    };
  const message = `the engine implements version ${implemented}, but the suite is version ${version}. Bring the engine up to date, or use the suite of its version`;
  return {
    findings: [{ scenario: WHOLE_SUITE, engine, kind: "lock", message, source: file?.line(["version"]) }],
  };
}
