import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { Repository } from "../engines/repository.js";
import { Gate, type GateOptions } from "../history/gate.js";
import { storedIn, summarise } from "../history/summarise.js";
import { adding, draftReport } from "../judge/draft-report.js";
import { lockFinding } from "../judge/lock-findings.js";
import { WHOLE_SUITE } from "../model/finding.js";
import type { LockSummary } from "../model/lock-summary.js";
import type { Report } from "../model/report.js";
import { account, agreed, differing, excused, sumOf, type Tally, unchecked, unclaimed } from "../model/tally.js";
import { byText, listSome } from "../model/words.js";
import type { SessionOptions } from "../play/session.js";
import { LOCK_NAMES, type Lock, readLock, refuseConflicts } from "../suite/lock.js";
import { SuiteFolder } from "../suite/suite-folder.js";
import { withTemporaryFolder } from "../transport/temporary-folder.js";
import { withSession } from "./with-session.js";

export interface ChangesOptions extends SessionOptions, GateOptions {
  revision?: string;
}

/** Writes a commit's lock below `copy`, from wherever the suite was then. Gives the suite's folder there. */
function checkOutLock(repository: Repository, commit: string, copy: string): string {
  const isInPlace = LOCK_NAMES.some((name) => repository.objectAt(commit, name));
  const prefix =
    (isInPlace ? undefined : repository.prefixAt(commit, /^(expected|scenarios\/|harness\.json$)/)) ??
    repository.prefix;
  repository.checkOut(
    commit,
    join(copy, "tree"),
    LOCK_NAMES.map((name) => prefix + name),
  );
  mkdirSync(join(copy, "tree", prefix), { recursive: true });
  return join(copy, "tree", prefix);
}

/** The old lock's rows. Those that have moved or gone are what the command lists, and fail it only where its gate objects. */
function tallyOf(
  { checkpoints, identical, unpaired }: LockSummary,
  old: Lock,
  revision: string,
  isRefused: boolean,
): Tally {
  const amount = [...old.entries.values()].reduce((sum, { rows }) => sum + rows.length, 0);
  const gone = unpaired
    .filter(({ change }) => change === "removed")
    .reduce((sum, { scenario, labels }) => sum + (labels ?? old.entries.get(scenario)?.rows ?? []).length, 0);
  const why =
    old.entries.size === 0
      ? `there is no lock at ${revision}`
      : `the lock at ${revision} has no checkpoint that this one has`;
  return sumOf([
    account(
      { amount, noun: "row" },
      agreed(identical),
      (isRefused ? differing : excused)(checkpoints - identical + gone),
    ),
    checkpoints === 0 &&
      (amount > 0 || old.entries.size === 0) &&
      unchecked(1, `what has moved: ${why}. Name a revision that has this suite's lock`),
    unclaimed("that the engine matches the lock: `harness run` plays it"),
  ]);
}

/** What has moved between the lock at a revision and the lock now. It needs no engine. */
export function changes(options: ChangesOptions): Promise<Report> {
  const { revision = "HEAD" } = options;
  const gate = new Gate(options);
  return withSession(options, { lock: true }, (session) =>
    withTemporaryFolder(async (copy) => {
      const { suite, lock } = session;
      const repository = Repository.neededFor("`harness changes`", suite.folder.root);
      const folder = new SuiteFolder(checkOutLock(repository, repository.commitOf(revision), copy));
      const old = { folder, config: { ...suite.config, version: undefined } };
      const oldLock = readLock(old.folder, old.config);
      refuseConflicts(old.folder, oldLock);
      old.folder.problems.throwIfAny(`The lock at ${revision}`);
      const ids = [...new Set([...oldLock.entries.keys(), ...lock.entries.keys()])].sort(byText);
      const summary = await summarise(
        ids.map((id) => ({ scenario: id, was: storedIn(old, oldLock, id), now: storedIn(suite, lock, id) })),
        gate,
      );
      const objections = gate.objections(summary);
      const stale = suite.scenarios.filter((scenario) => lockFinding(session, scenario, "")).map(({ id }) => id);
      return adding(
        { ...draftReport(session, "changes", []), against: revision, summary },
        {
          findings:
            objections.length > 0
              ? [{ scenario: WHOLE_SUITE, engine: "", kind: "lock", message: objections.join("\n") }]
              : [],
          warnings: stale.length > 0 ? [`The lock is not current for ${listSome(stale)}. Run \`harness update\`.`] : [],
          tally: tallyOf(summary, oldLock, revision, objections.length > 0),
        },
      );
    }),
  );
}
