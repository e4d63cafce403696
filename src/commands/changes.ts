import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Repository } from "../engines/repository.js";
import { Gate, type GateOptions } from "../history/gate.js";
import { storedIn, summarise } from "../history/summarise.js";
import { adding, draftReport } from "../judge/draft-report.js";
import { lockFinding } from "../judge/lock-findings.js";
import { WHOLE_SUITE } from "../model/finding.js";
import type { Report } from "../model/report.js";
import { byText, listSome } from "../model/words.js";
import type { SessionOptions } from "../play/session.js";
import { readLock, refuseConflicts, SINGLE_LOCK } from "../suite/lock.js";
import { SuiteFolder } from "../suite/suite-folder.js";
import { withTemporaryFolder } from "../transport/temporary-folder.js";
import { withSession } from "./with-session.js";

export interface ChangesOptions extends SessionOptions, GateOptions {
  revision?: string;
}

/** What has moved between the lock at a revision and the lock now. It needs no engine. */
export function changes(options: ChangesOptions): Promise<Report> {
  const { revision = "HEAD" } = options;
  const gate = new Gate(options);
  return withSession(options, { lock: true }, (session) =>
    withTemporaryFolder(async (copy) => {
      const { suite, lock } = session;
      const repository = Repository.neededFor("`harness changes`", suite.folder.root);
      const commit = repository.commitOf(revision);
      const [tree, single] = ["expected", SINGLE_LOCK].map((name) => repository.objectAt(commit, name));
      if (tree) repository.checkOut(tree, join(copy, "expected"));
      if (single) writeFileSync(join(copy, SINGLE_LOCK), repository.bytes(["cat-file", "blob", single]));
      const old = { folder: new SuiteFolder(copy), config: { ...suite.config, version: undefined } };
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
          warnings: [
            ...(oldLock.entries.size === 0 ? [`There is no lock at ${revision}.`] : []),
            ...(stale.length > 0 ? [`The lock is not current for ${listSome(stale)}. Run \`harness update\`.`] : []),
          ],
          notVerified: ["that the engine matches the lock: `harness run` plays it"],
        },
      );
    }),
  );
}
