import { checkSuite } from "../check/check-suite.js";
import { recordingKnown } from "../history/record-known.js";
import { adding } from "../judge/draft-report.js";
import type { DraftOf, Report } from "../model/report.js";
import { unclaimed } from "../model/tally.js";
import type { LiveEngine } from "../play/engine.js";
import { comparedEngines } from "../play/engine-choice.js";
import type { Session } from "../play/session.js";
import { select } from "../suite/select.js";
import type { CheckOptions } from "./run.js";
import { withSession } from "./with-session.js";

export async function diffIn(session: Session, options: CheckOptions): Promise<DraftOf<"run" | "diff">> {
  select(session.suite, options);
  const [expected, actual, third] = (await session.engines(comparedEngines(session, 3))) as [
    LiveEngine,
    LiveEngine,
    LiveEngine?,
  ];
  const check = () => checkSuite(session, "diff", [{ expected, actual, third }]);
  const report = await (options.recordKnown ? recordingKnown(session, check) : check());
  return adding(report, {
    tally: third && unclaimed(`${third.name}: a third engine only says who stands alone, and is not judged`),
  });
}

/** Plays scenarios on two live engines, side by side. */
export function diff(options: CheckOptions): Promise<Report> {
  return withSession(options, { lock: false }, (session) => diffIn(session, options));
}
