import { changedLines, unloadedTally } from "../audit/changed-lines.js";
import { auditLines } from "../audit/unrun-lines.js";
import { adding, draftReport } from "../judge/draft-report.js";
import { failureFindings } from "../judge/failure-findings.js";
import type { EngineSpec } from "../model/engine-spec.js";
import { HarnessError } from "../model/harness-error.js";
import type { Report } from "../model/report.js";
import { account, agreed, differing, excused, sumOf, unchecked, unclaimed } from "../model/tally.js";
import { count, listSome } from "../model/words.js";
import { missingFeatures } from "../play/engine.js";
import { oneEngine } from "../play/engine-choice.js";
import { inParallel } from "../play/in-parallel.js";
import { planOf } from "../play/plan.js";
import { playAlone } from "../play/play-alone.js";
import type { SessionOptions } from "../play/session.js";
import { select } from "../suite/select.js";
import { NoEvidence } from "../trace/no-evidence.js";
import { withSession } from "./with-session.js";

export interface AuditLinesOptions extends SessionOptions {
  /** A revision. Only lines that have changed since then count, and one that never runs fails. */
  changed?: string;
  /** Is given the counts in LCOV's format. */
  onLcov?: (text: string) => Promise<void>;
}

/** Go counts only the main module, and Cargo's downloads are passed over. */
function hasUncountedDependencies({
  coverage: { tool, build = "", root = "" } = { tool: "lcov" },
}: EngineSpec): boolean {
  if (tool === "go") return !String(build).includes("-coverpkg");
  return String(build).includes("cargo") && !root.includes(".cargo");
}

/** Which of the engine's lines does no scenario run? A lock says nothing of those. */
export function auditUnrunLines(options: AuditLinesOptions): Promise<Report> {
  return withSession(options, { lock: false }, async (session) => {
    const selected = select(session.suite, options);
    const isChanged = changedLines(session, options.changed);
    const engine = await oneEngine(session);
    // A scenario that stops early would leave lines unrun that it is meant to run.
    const tried = await inParallel(selected, session.jobs([engine]), async (scenario) => {
      const lacking = await missingFeatures(scenario, [engine]);
      const findings = lacking ? [] : failureFindings(scenario, engine.name, await playAlone(engine, planOf(scenario)));
      const gap = lacking
        ? excused(1, `${scenario.id}: skipped, as ${lacking}`)
        : findings.length > 0 && unchecked(1, `${scenario.id}: not counted, as it does not play cleanly`);
      return { scenario, findings, gap };
    });
    const sound = tried.filter(({ gap }) => !gap).map(({ scenario }) => scenario);
    const report = adding(draftReport(session, "audit", [engine.name]), tried, {
      tally: account(
        { amount: selected.length, noun: "scenario" },
        agreed(sound.length),
        sumOf(tried.map(({ gap }) => gap)),
      ),
    });
    if (sound.length === 0 && report.findings.length > 0) return report;
    if (sound.length === 0)
      throw new HarnessError("Every scenario is skipped, so no line can be counted. Name another engine.");
    const { lines, lcov, packages, counted } = await auditLines(session, engine, sound, isChanged).catch(
      (error: unknown) => {
        throw error instanceof NoEvidence ? new HarnessError(`Lines cannot be counted: ${error.message}`) : error;
      },
    );
    await options.onLcov?.(lcov);
    const unrun = lines.total - lines.run;
    const tally = sumOf([
      unrun > 0 &&
        (isChanged ? differing(unrun) : unclaimed(`${count(unrun, "line")} of ${engine.name} that no scenario runs`)),
      isChanged && unloadedTally(session, engine, counted, isChanged),
      hasUncountedDependencies(engine.pool.spec) &&
        unclaimed(`the lines of ${engine.name}'s dependencies. docs/explain.md shows how to count one`),
      packages.length > 0 &&
        unclaimed(
          `the lines of ${listSome(packages)}, installed beside it. Name one's folder as the "root" of "coverage"`,
        ),
    ]);
    return adding({ ...report, lines: { ...lines, since: options.changed } }, { tally });
  });
}
