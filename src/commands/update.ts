import { compareVersions, validate as isVersion } from "compare-versions";
import { type Planned, planChange } from "../history/changes.js";
import { commit } from "../history/commit.js";
import { playTwice } from "../history/pin.js";
import { Spool } from "../history/spool.js";
import { adding, draftReport, unmatchedRules } from "../judge/draft-report.js";
import { HarnessError } from "../model/harness-error.js";
import type { Report } from "../model/report.js";
import type { Scenario } from "../model/scenario.js";
import { listSome } from "../model/words.js";
import { type LiveEngine, missingFeatures } from "../play/engine.js";
import { inParallel } from "../play/in-parallel.js";
import type { Session, SessionOptions } from "../play/session.js";
import { checkPresenceLeavesSomething } from "../suite/check-rules.js";
import { orphanIds } from "../suite/lock.js";
import { select } from "../suite/select.js";
import { withSession } from "./with-session.js";

export interface UpdateOptions extends SessionOptions {
  keepVersion?: boolean;
}

const refusal = (why: string): HarnessError => new HarnessError(`The update is refused: ${why}`);

async function assertCanPin(engine: LiveEngine, scenarios: readonly Scenario[]): Promise<void> {
  const { pool } = engine;
  if (pool.spec.channels)
    throw refusal(
      `"${pool.spec.name}" is limited to some channels, and a lock needs them all. Pin from another engine.`,
    );
  for (const scenario of scenarios) {
    const lacking = await missingFeatures(scenario, [engine]);
    if (lacking)
      throw refusal(
        `"${scenario.id}" would be skipped, as ${lacking}. Pin from another engine, or name the other scenarios.`,
      );
  }
}

function isRaised(old: string | undefined, current: string): boolean {
  if (old === undefined) return true;
  return isVersion(old) && isVersion(current) ? compareVersions(current, old) > 0 : current !== old;
}

function versionRefusal({ suite, lock }: Session, planned: readonly Planned[]): string | undefined {
  const { version } = suite.config;
  const moved = planned.filter(({ change }) => change.change === "moved").map(({ change }) => change.scenario);
  const held = moved.filter((id) => version !== undefined && !isRaised(lock.entries.get(id)?.version, version));
  if (held.length === 0) return undefined;
  return `pinned rows of ${listSome(held)} would move, and the version is not raised above ${lock.entries.get(held[0] as string)?.version}. Raise "version" in harness.json, or pass --keep-version.`;
}

/** Pins the lock. This is its only writer. */
export async function update(options: UpdateOptions): Promise<Report> {
  if (!["", "0", "false"].includes(process.env.CI ?? "")) {
    throw refusal(
      "CI is set, and a lock that CI rewrites checks nothing. Update on your own machine, and commit the result.",
    );
  }
  if (options.shard) throw refusal("--shard would pin only part of the suite. Name scenarios to pin some of them.");
  return withSession(options, { lock: true }, async (session) => {
    const { suite, lock } = session;
    const scenarios = select(suite, options);
    return Spool.hold(suite.folder, async (spool) => {
      const engine = await session.oneEngine();
      await assertCanPin(engine, scenarios);
      const { pins, scenarios: results, refused, ...told } = await playTwice(session, engine, scenarios, spool);
      const report = { ...adding(draftReport(session, "update", [engine.name]), told), scenarios: results, refused };
      if (!pins) return report;
      const locked = pins.filter(({ scenario }) => scenario.locked);
      const planned = (await inParallel(locked, 4, (pin) => planChange(session, pin, engine.name))).flatMap(
        (plan) => plan ?? [],
      );
      const orphans = report.suite.selection ? undefined : orphanIds(suite.scenarios, lock);
      if (orphans)
        checkPresenceLeavesSomething(
          suite,
          locked.flatMap(({ rows }) => rows),
        );
      suite.folder.problems.throwIfAny();
      const held = options.keepVersion ? undefined : versionRefusal(session, planned);
      session.playing.signal.throwIfAborted();
      if (held === undefined) commit(session, spool, locked, planned, orphans, engine.pool);
      return {
        ...report,
        unmatched: orphans && unmatchedRules(session),
        changes: [
          ...planned.map(({ change }) => change),
          ...(orphans ?? []).map((scenario) => ({ scenario, change: "removed" as const })),
        ],
        refused: held,
      };
    });
  });
}
