import { HarnessError } from "../model/harness-error.js";
import type { Report } from "../model/report.js";
import type { Contest } from "./judge/judge-scenario.js";
import { judgeSuite } from "./judge/judge-suite.js";
import { checkRulesAgainstLock, orphanFindings } from "./judge/lock-entry.js";
import { Screenshots } from "./judge/screenshots.js";
import { liveSide } from "./judge/sides.js";
import { recordingKnown } from "./record-known.js";
import { select } from "./select.js";
import { Session, type SessionOptions } from "./session.js";

export interface JudgeOptions extends SessionOptions {
  recordKnown?: boolean;
  screenshots?: string;
}

function judge(session: Session, options: JudgeOptions, command: "run" | "diff", contests: Contest[]): Promise<Report> {
  if (options.recordKnown && options.shard)
    throw new HarnessError("--record-known writes one file for the whole suite. Run it without --shard.");
  const once = (): Promise<Report> => judgeSuite(session, command, contests);
  return options.recordKnown ? recordingKnown(session, once) : once();
}

/** Replays scenarios against the lock. */
export function run(options: JudgeOptions): Promise<Report> {
  return Session.run(options, { lock: true, check: checkRulesAgainstLock }, async (session) => {
    const { suite, viewing, lock } = session;
    const selected = select(suite, options);
    const pools = await session.engines(session.everyEngine);
    const { reference: referenceName, version } = suite.config;
    const reference = referenceName === undefined ? undefined : liveSide(session.engine(referenceName), viewing);
    const screenshots = options.screenshots === undefined ? undefined : new Screenshots(options.screenshots);
    const report = await judge(
      session,
      options,
      "run",
      pools.map((pool) => ({ actual: liveSide(pool, viewing), reference, screenshots })),
    );
    // Orphans belong to no shard, so the first one takes them.
    if (!report.suite.selection && (options.shard?.index ?? 1) === 1)
      report.findings = report.findings.concat(orphanFindings(session, report.engines[0] as string));
    const behind = selected.some(({ id }) => lock.entries.has(id) && lock.entries.get(id)?.version !== version);
    if (behind && version !== undefined)
      report.warnings.push(`Some of the lock was not pinned at version ${version}. Run \`harness update\`.`);
    report.warnings.push(...(screenshots?.warnings ?? []));
    return session.finish(report);
  });
}

/** The engines of a comparison: as typed, where the reference stands in for a first one that is left out. */
export function comparedEngines(session: Session, most: 2 | 3): string[] {
  const { reference, engines } = session.suite.config;
  const typed =
    session.typedEngines.length > 0 ? session.typedEngines : [...engines.keys()].filter((name) => name !== reference);
  const names =
    reference !== undefined && (typed.length === 1 || session.typedEngines.length === 0)
      ? [reference, ...typed]
      : typed;
  if (names.length === 2 || (names.length === most && session.typedEngines.length > 0)) return names;
  const third = most === 3 ? " A third --engine says which of the two stands alone." : "";
  throw new HarnessError(`Name two engines: --engine A --engine B, where A is the expectation.${third}`);
}

/** Plays scenarios on two live engines, side by side. */
export function diff(options: JudgeOptions): Promise<Report> {
  return Session.run(options, { lock: false }, async (session) => {
    select(session.suite, options);
    const pools = await session.engines(comparedEngines(session, 3));
    const [expected, actual, witness] = pools.map((pool) => liveSide(pool, session.viewing));
    const report = await judge(session, options, "diff", actual ? [{ expected, actual, witness }] : []);
    if (witness)
      report.notVerified.push(`${witness.name}: a third engine only says who stands alone, and is not judged`);
    return session.finish(report);
  });
}
