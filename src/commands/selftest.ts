import { draftReport } from "../judge/draft-report.js";
import { excusedByRules } from "../judge/tally-rules.js";
import type { Report } from "../model/report.js";
import { sumOf } from "../model/tally.js";
import { commandLine } from "../play/command-line.js";
import { everyEngine } from "../play/engine-choice.js";
import type { SessionOptions } from "../play/session.js";
import { testEngine } from "../selftest/test-engine.js";
import { select } from "../suite/select.js";
import { withSession } from "./with-session.js";

/** Does an engine speak the protocol, and is it deterministic? It needs no lock and no reference. */
export function selftest(options: SessionOptions & { time?: number }): Promise<Report> {
  return withSession(options, { lock: false }, async (session) => {
    const hasSuite = session.suite.scenarios.length > 0 || options.scenarios?.length || options.rule?.length;
    const scenarios = hasSuite ? select(session.suite, options) : [];
    const engines = await session.engines(everyEngine(session));
    const tally = sumOf(excusedByRules(session.suite.config, { withTolerances: false }));
    const report = { ...draftReport(session, "selftest", everyEngine(session)), tally, checks: [] };
    for (const engine of engines) {
      if (engines.length > 1) session.progress({ kind: "note", text: `${engine.name}:` });
      await testEngine(session, engine, scenarios, report, options.time);
      await session.closeEngines();
    }
    const findings = report.findings.map((finding) => {
      const filter = scenarios.some(({ id }) => id === finding.scenario) ? [finding.scenario] : [];
      return { ...finding, repro: commandLine(session, ["selftest", ...filter], [finding.engine]) };
    });
    return { ...report, findings };
  });
}
