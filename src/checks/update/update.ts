import { compareVersions, validate as isVersion } from "compare-versions";
import type { EnginePool } from "../../engines/engine-pool.js";
import { HarnessError } from "../../model/harness-error.js";
import type { Report } from "../../model/report.js";
import type { Scenario } from "../../model/scenario.js";
import { listSome } from "../../model/words.js";
import { inParallel } from "../../play/in-parallel.js";
import { checkPresenceLeavesSomething } from "../blank-channels.js";
import { conclude } from "../conclude.js";
import { draftReport } from "../draft-report.js";
import { checkVersion } from "../judge/judge-suite.js";
import { orphanIds } from "../judge/lock-entry.js";
import { liveSide } from "../judge/sides.js";
import { missingFeatures, verdictOf } from "../judge/verdict.js";
import { select } from "../select.js";
import { Session, type SessionOptions } from "../session.js";
import { unmatchedRules } from "../unmatched-rules.js";
import { type Planned, planChange } from "./changes.js";
import { commit } from "./commit.js";
import { type Pin, playAgain, playFirst } from "./pin.js";
import { Spool } from "./spool.js";

export interface UpdateOptions extends SessionOptions {
  keepVersion?: boolean;
}

const refusal = (why: string): HarnessError => new HarnessError(`The update is refused: ${why}`);

async function assertCanPin(session: Session, pool: EnginePool, scenarios: readonly Scenario[]): Promise<void> {
  if (pool.spec.channels)
    throw refusal(
      `"${pool.spec.name}" is limited to some channels, and a lock needs them all. Pin from another engine.`,
    );
  for (const scenario of scenarios) {
    const lacking = await missingFeatures(scenario, [liveSide(pool, session.viewing)]);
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

/** Plays everything twice, the second time in new processes and in reverse order. Gives the pins only if all is well. */
async function playTwice(
  session: Session,
  pool: EnginePool,
  scenarios: Scenario[],
  spool: Spool,
  report: Report,
): Promise<Pin[] | undefined> {
  const side = liveSide(pool, session.viewing);
  const pass = <T, R>(doing: string, items: T[], work: (item: T) => Promise<R>): Promise<R[]> => {
    let done = 0;
    const each = (): void => session.progress({ kind: "step", doing, done: ++done, total: items.length });
    return inParallel(items, session.jobs([pool]), work, { each });
  };
  const pins = await pass("first play", scenarios, (scenario) => playFirst(session, scenario, side, spool));
  report.findings = pins.flatMap(({ findings }) => findings);
  await session.takeLastWords(report);
  checkVersion(session, pool, report);
  for (const finding of report.findings) finding.repro = session.commandLine(["update", finding.scenario], [side.name]);
  if (report.findings.length > 0) return undefined;

  const verdicts = await pass("second play", pins.toReversed(), async (pin) => verdictOf(await playAgain(pin, side)));
  report.scenarios = verdicts.map(({ result }) => result);
  report.notVerified = report.notVerified.concat(verdicts.flatMap(({ notVerified }) => notVerified));
  report.findings = verdicts
    .flatMap(({ findings }) => findings.filter(({ rank }) => rank !== "downstream"))
    .map((finding) => ({
      ...finding,
      kind: "flaky",
      cause: null,
      message: `on a second play, ${finding.message}`,
      repro: session.commandLine(["selftest"], [side.name]),
    }));
  if (report.findings.length === 0) {
    await session.takeLastWords(report);
    return report.findings.length === 0 ? pins : undefined;
  }
  report.refused =
    "two plays of the same scenarios differ, so the engine is flaky or leaks state between games. Mend it, or `ignore` the field in harness.json.";
  return undefined;
}

/** Pins the lock. This is its only writer. */
export async function update(options: UpdateOptions): Promise<Report> {
  if (!["", "0", "false"].includes(process.env.CI ?? "")) {
    throw refusal(
      "CI is set, and a lock that CI rewrites checks nothing. Update on your own machine, and commit the result.",
    );
  }
  if (options.shard) throw refusal("--shard would pin only part of the suite. Name scenarios to pin some of them.");
  return Session.run(options, { lock: true }, async (session) => {
    const scenarios = select(session.suite, options);
    return Spool.hold(session.suite.folder, async (spool) => {
      const pool = await session.oneEngine();
      await assertCanPin(session, pool, scenarios);
      const report = draftReport(session, "update", [pool.spec.name]);
      const pins = await playTwice(session, pool, scenarios, spool, report);
      if (!pins) return conclude(report);
      const locked = pins.filter(({ scenario }) => scenario.locked);
      const planned = (await inParallel(locked, 4, (pin) => planChange(session, pin, pool.spec.name))).flatMap(
        (plan) => plan ?? [],
      );
      const orphans = report.suite.selection ? undefined : orphanIds(session.suite, session.lock);
      if (orphans)
        checkPresenceLeavesSomething(
          session.suite,
          locked.flatMap(({ rows }) => rows),
        );
      session.suite.folder.problems.throwIfAny();
      if (orphans) report.unmatched = unmatchedRules(session);
      report.changes = [
        ...planned.map(({ change }) => change),
        ...(orphans ?? []).map((scenario) => ({ scenario, change: "removed" as const })),
      ];
      report.refused = options.keepVersion ? undefined : versionRefusal(session, planned);
      options.signal?.throwIfAborted();
      if (report.refused === undefined) commit(session, spool, locked, planned, orphans, pool);
      return conclude(report);
    });
  });
}
