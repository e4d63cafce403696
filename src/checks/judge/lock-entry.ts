import { existsSync } from "node:fs";
import type { Finding } from "../../model/report.js";
import type { Scenario } from "../../model/scenario.js";
import { checkpointsOf } from "../../play/plan.js";
import { type Lock, type LockEntry, lockFileOf } from "../../suite/lock.js";
import type { Suite } from "../../suite/suite.js";
import { ValuesReader } from "../../suite/values-reader.js";
import { checkPresenceLeavesSomething } from "../blank-channels.js";
import type { Session } from "../session.js";

export function valuePaths({ folder, config }: Suite, id: string): string[] {
  return ValuesReader.pathsOf(folder.path(`expected/${id}`), config.values);
}

function labelsMatch(scenario: Scenario, { rows }: LockEntry): boolean {
  let index = 0;
  for (const { label } of checkpointsOf(scenario)) if (rows[index++]?.label !== label) return false;
  return index === rows.length;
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
  const repro = session.commandLine(["update", ...filter], pinningEngine(session, engine));
  return { scenario: scenario.id, engine, kind: "lock", message, source: scenario.source(-1), repro };
}

/** The `--engine` that an `update` needs: none where there is a reference. */
function pinningEngine({ suite }: Session, engine: string): string[] {
  return suite.config.reference === undefined && engine ? [engine] : [];
}

/** Lock entries that no scenario uses. */
export function orphanIds({ scenarios }: Suite, lock: Lock): string[] {
  const pinned = new Set(scenarios.filter(({ locked }) => locked).map(({ id }) => id));
  return [...lock.entries.keys()].filter((id) => !pinned.has(id));
}

export function orphanFindings(session: Session, engine: string): Finding[] {
  return orphanIds(session.suite, session.lock).map((id) => ({
    scenario: id,
    engine,
    kind: "lock",
    message: "the lock has an entry that no scenario uses. Bring the scenario back, or update to remove the entry",
    source: session.suite.folder.shown(lockFileOf(session.lock, id)),
    repro: session.commandLine(["update"], pinningEngine(session, engine)),
  }));
}

/** Adds a problem for each channel rule that this lock cannot serve. */
export function checkRulesAgainstLock(suite: Suite, lock: Lock): void {
  checkToleranceHasValues(suite, lock);
  const pinned = suite.scenarios
    .filter(({ locked }) => locked)
    .map(({ id, input }) => ({ input, entry: lock.entries.get(id) }));
  // A lock that is behind says nothing of today's rules, and its scenarios fail anyway.
  if (pinned.every(({ input, entry }) => entry && (entry.input ?? input) === input))
    checkPresenceLeavesSomething(
      suite,
      pinned.flatMap(({ entry }) => entry?.rows ?? []),
    );
}

/** A tolerance compares values, so a pinned scenario that it applies to must have them. */
function checkToleranceHasValues(suite: Suite, lock: Lock): void {
  for (const [channel, { tolerance }] of suite.config.channels) {
    const lacking = suite.scenarios.find(
      ({ id }) =>
        tolerance.some(({ appliesTo }) => appliesTo(id)) &&
        lock.entries.get(id)?.rows.length &&
        !valuePaths(suite, id).some((path) => existsSync(path)),
    );
    if (!lacking || suite.config.values === "none") continue;
    const message = `a tolerance compares values, and "${lacking.id}" has no stored values. Run \`harness update\` to store them, and commit them.`;
    suite.config.file?.problem(["channels", channel, "tolerance"], message);
  }
}
