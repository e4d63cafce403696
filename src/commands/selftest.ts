import { canBeTraced } from "../check/laws/laws.js";
import { draftReport } from "../judge/draft-report.js";
import { excusedByRules } from "../judge/tally-rules.js";
import type { DraftOf, Report } from "../model/report.js";
import { sumOf } from "../model/tally.js";
import { commandLine } from "../play/command-line.js";
import { everyEngine } from "../play/engine-choice.js";
import type { Session, SessionOptions } from "../play/session.js";
import type { BrokenLaw } from "../selftest/check-laws.js";
import { testEngine } from "../selftest/test-engine.js";
import { select } from "../suite/select.js";
import { withSession } from "./with-session.js";

export type SelftestOptions = SessionOptions & { time?: number };

export async function selftestIn(
  session: Session,
  options: SelftestOptions,
): Promise<{ report: DraftOf<"selftest">; broken: BrokenLaw[] }> {
  const hasSuite = session.suite.scenarios.length > 0 || options.scenarios?.length || options.rule?.length;
  const scenarios = hasSuite ? select(session.suite, options) : [];
  const engines = await session.engines(everyEngine(session));
  const tally = sumOf(excusedByRules(session.suite.config, { withTolerances: false }));
  const report = { ...draftReport(session, "selftest", everyEngine(session)), tally, checks: [] };
  const broken: BrokenLaw[] = [];
  for (const engine of engines) {
    if (engines.length > 1) session.progress({ kind: "note", text: `${engine.name}:` });
    broken.push(...(await testEngine(session, engine, scenarios, report, options.time)));
    await session.closeEngines();
  }
  const findings = report.findings.map((finding) => {
    const filter = scenarios.some(({ id }) => id === finding.scenario) ? [finding.scenario] : [];
    const isOfLaw = broken.some(
      ({ id, engine }) => id === finding.check && engine.name === finding.engine && canBeTraced(id),
    );
    const words = isOfLaw ? ["explain", ...filter] : ["selftest", ...filter];
    return { ...finding, repro: commandLine(session, words, [finding.engine], isOfLaw ? ["--selftest"] : []) };
  });
  return { report: { ...report, findings }, broken };
}

/** Does an engine speak the protocol, and is it deterministic? It needs no lock and no reference. */
export function selftest(options: SelftestOptions): Promise<Report> {
  return withSession(options, { lock: false }, async (session) => (await selftestIn(session, options)).report);
}
