import { draftReport } from "../judge/draft-report.js";
import { lockFinding, orphanFindings } from "../judge/lock-findings.js";
import type { Report } from "../model/report.js";
import { didYouMean } from "../model/words.js";
import type { SessionOptions } from "../play/session.js";
import { checkRulesAgainstLock } from "../suite/check-rules.js";
import type { Lock } from "../suite/lock.js";
import { select } from "../suite/select.js";
import type { Suite } from "../suite/suite.js";
import { withSession } from "./with-session.js";

function checkStrictly(suite: Suite, lock: Lock): void {
  checkRulesAgainstLock(suite, lock);
  for (const { place, message } of suite.ruleBook.gaps) suite.folder.problems.add(place, message);
}

/** Checks the suite, and that its lock matches it, with no engine. */
export function validate(options: SessionOptions): Promise<Report> {
  return withSession(options, { lock: true, check: checkStrictly }, async (session) => {
    const scenarios = select(session.suite, {});
    const report = draftReport(session, "validate", []);
    const stale = [
      ...scenarios.flatMap((scenario) => lockFinding(session, scenario, "") ?? []),
      ...orphanFindings(session, ""),
    ];
    if (session.lock.entries.size > 0) report.findings = stale;
    else if (stale.length > 0) report.warnings.push("The suite has no lock yet. `harness update` pins one.");
    const names = [...session.suite.config.engines.keys()];
    for (const { entry, source } of session.suite.known.filter(({ entry }) => !names.includes(entry.engine))) {
      report.warnings.push(
        `${source}: harness.json has no engine "${entry.engine}", so this entry counts only when --engine is typed just so.${didYouMean(entry.engine, names)}`,
      );
    }
    report.notVerified.push("any engine: `harness run` plays them");
    if (!session.suite.schema?.ops) report.notVerified.push('the names and fields of ops: no schema.json lists "ops"');
    return report;
  });
}
