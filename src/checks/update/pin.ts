import { NO_ALLOWANCES } from "../../compare/compare-view.js";
import type { Row } from "../../model/observation.js";
import type { Finding } from "../../model/report.js";
import type { Scenario } from "../../model/scenario.js";
import { VALUES_SUFFIX } from "../../suite/values-reader.js";
import { ValuesWriter } from "../../suite/values-writer.js";
import { checkingViews } from "../check-views.js";
import { takeLogsOfFirstErrors } from "../judge/first-error.js";
import { Scorecard } from "../judge/scorecard.js";
import { pinnedSide, type Side, tapped } from "../judge/sides.js";
import type { Session } from "../session.js";
import type { Spool } from "./spool.js";

/** A scenario as an engine played it, not yet in the lock. */
export interface Pin {
  scenario: Scenario;
  rows: Row[];
  /** The spooled values. They are kept even where the suite stores none, to show how two plays differ. */
  valuesPath: string;
  findings: Finding[];
}

export async function playFirst(
  { suite, viewing }: Session,
  scenario: Scenario,
  side: Side,
  spool: Spool,
): Promise<Pin> {
  const format = suite.config.values === "text" ? "text" : "compressed";
  const valuesPath = spool.newPath(VALUES_SUFFIX[format]);
  const values = new ValuesWriter(valuesPath, format);
  const actual = tapped(checkingViews(side, suite.schema), async (seen) => {
    if (seen.kind === "checkpoint" && scenario.locked) await values.add(seen);
    return undefined;
  });
  try {
    const card = await Scorecard.of({ scenario, parties: { actual }, allowances: NO_ALLOWANCES });
    await takeLogsOfFirstErrors(card, viewing);
    return { scenario, rows: card.trails.actual.rows, valuesPath, findings: card.findings };
  } finally {
    await values.close();
  }
}

/** How a second play differs from the first. */
export async function playAgain({ scenario, rows, valuesPath }: Pin, actual: Side): Promise<Scorecard> {
  const expected = scenario.locked ? { ...pinnedSide(rows, [valuesPath]), name: "its first play" } : undefined;
  return Scorecard.of({ scenario, parties: { expected, actual }, allowances: NO_ALLOWANCES });
}
