import { checkSuite } from "../check/check-suite.js";
import { isPinningEngine, type pinningRevision } from "../history/pinning-commit.js";
import { recordingKnown } from "../history/record-known.js";
import { adding } from "../judge/draft-report.js";
import { orphanFindings } from "../judge/lock-findings.js";
import type { DraftOf, Report } from "../model/report.js";
import type { Scenario } from "../model/scenario.js";
import { everyEngine } from "../play/engine-choice.js";
import { Screenshots } from "../play/screenshots.js";
import type { Needs, Session, SessionOptions } from "../play/session.js";
import { checkRulesAgainstLock } from "../suite/check-rules.js";
import { select } from "../suite/select.js";
import { withSession } from "./with-session.js";

export interface CheckOptions extends SessionOptions {
  recordKnown?: boolean;
  screenshots?: string;
}

export const NEEDS_OF_RUN: Needs = { lock: true, check: checkRulesAgainstLock };

/** `pinnedBy` gives what to pinpoint a scenario against, where the engine that fails it is the lock's own. */
export async function runIn(
  session: Session,
  options: CheckOptions,
  pinnedBy?: typeof pinningRevision,
): Promise<DraftOf<"run" | "diff">> {
  const { suite, lock } = session;
  const selected = select(suite, options);
  const engines = await session.engines(everyEngine(session));
  const { reference: referenceName, version } = suite.config;
  const reference = referenceName === undefined ? undefined : session.engine(referenceName);
  const screenshots = options.screenshots === undefined ? undefined : new Screenshots(options.screenshots);
  const check = () =>
    checkSuite(
      session,
      "run",
      engines.map((actual) => ({
        actual,
        reference,
        screenshots,
        pinnedBy:
          pinnedBy && isPinningEngine(suite, actual.name)
            ? (scenario: Scenario) => pinnedBy(session, actual.name, scenario)
            : undefined,
      })),
    );
  const report = await (options.recordKnown ? recordingKnown(session, check) : check());
  // Orphans belong to no shard, so the first one takes them.
  const takesOrphans = !report.suite.selection && (options.shard?.index ?? 1) === 1;
  const behind =
    version !== undefined &&
    selected.some(
      ({ id }) => lock.entries.has(id) && !suite.config.isUnversioned(id) && lock.entries.get(id)?.version !== version,
    );
  return adding(report, {
    findings: takesOrphans ? orphanFindings(session, report.engines[0] as string) : [],
    warnings: [
      ...(behind ? [`Some of the lock was not pinned at version ${version}. Run \`harness update\`.`] : []),
      ...(screenshots?.warnings ?? []),
    ],
  });
}

/** Replays scenarios against the lock. */
export function run(options: CheckOptions): Promise<Report> {
  return withSession(options, NEEDS_OF_RUN, (session) => runIn(session, options));
}
