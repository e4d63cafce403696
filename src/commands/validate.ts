import { strayEntryWarnings } from "../check/known-uses.js";
import { adding, draftReport } from "../judge/draft-report.js";
import { lockFinding, orphanFindings } from "../judge/lock-findings.js";
import type { Report } from "../model/report.js";
import { account, agreed, differing, sumOf, unclaimed } from "../model/tally.js";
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
    const { suite, lock } = session;
    const scenarios = select(suite, {});
    const behind = scenarios.flatMap((scenario) => lockFinding(session, scenario, "") ?? []);
    const hasLock = lock.entries.size > 0;
    const stale = hasLock ? behind : [];
    return adding(draftReport(session, "validate", []), {
      findings: [...stale, ...orphanFindings(session, "")],
      warnings: [
        ...(!hasLock && behind.length > 0 ? ["The suite has no lock yet. `harness update` pins one."] : []),
        ...strayEntryWarnings(suite, []),
      ],
      tally: sumOf([
        account(
          { amount: suite.scenarios.length, noun: "scenario" },
          agreed(scenarios.length - stale.length),
          differing(stale.length),
        ),
        unclaimed("any engine: `harness run` plays them"),
        !suite.schema?.ops && unclaimed('the names and fields of ops: no schema.json lists "ops"'),
      ]),
    });
  });
}
