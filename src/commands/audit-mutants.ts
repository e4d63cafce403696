import { changedLines, unloadedTally } from "../audit/changed-lines.js";
import type { PossibleMutant } from "../audit/mutant-sites.js";
import { prepareMutants, tryMutants } from "../audit/try-mutants.js";
import { adding, draftReport } from "../judge/draft-report.js";
import { lockFinding } from "../judge/lock-findings.js";
import type { Mutant } from "../model/mutant.js";
import type { Report } from "../model/report.js";
import type { Scenario } from "../model/scenario.js";
import {
  account,
  agreed,
  differing,
  excused,
  partlyExcused,
  sumOf,
  unchecked,
  unclaimed,
  unclaimedOf,
} from "../model/tally.js";
import { count, listSome } from "../model/words.js";
import { missingFeatures } from "../play/engine.js";
import { oneEngine } from "../play/engine-choice.js";
import { inShard, select } from "../suite/select.js";
import { shownPath } from "../trace/places.js";
import { withTemporaryFolder } from "../transport/temporary-folder.js";
import type { AuditOptions } from "./audit.js";
import { NEEDS_OF_RUN } from "./run.js";
import { withSession } from "./with-session.js";

/** Which one-line edits of the engine would the suite not notice? */
export function auditMutants(options: AuditOptions & { changed?: string }): Promise<Report> {
  return withSession(options, NEEDS_OF_RUN, async (session) => {
    const deadline = performance.now() + (options.time ?? Number.POSITIVE_INFINITY) * 1000;
    const [selected, isChanged, engine] = [
      select(session.suite, options),
      changedLines(session, options.changed),
      await oneEngine(session),
    ];
    const draft = draftReport(session, "audit", [engine.name]);
    const findings = selected.flatMap((scenario) => lockFinding(session, scenario, engine.name) ?? []);
    if (findings.length > 0) return adding(draft, { findings });
    const scenarios: Scenario[] = [];
    for (const scenario of selected) if (!(await missingFeatures(scenario, [engine]))) scenarios.push(scenario);
    const keep = (all: PossibleMutant[]): PossibleMutant[] =>
      all
        .filter(({ path, line }) => isChanged?.(path, line) ?? true)
        .filter((_, position) => inShard(position, options.shard));
    return withTemporaryFolder(async (folder) => {
      const bench = await prepareMutants(session, engine, scenarios, folder, { keep });
      const { tried, unreached } = await tryMutants(session, engine, bench, deadline);
      const having = (...statuses: Mutant["status"][]): number =>
        tried.filter(({ status }) => statuses.includes(status)).length;
      const unreadable = bench.unreadable
        .filter((path) => isChanged?.(path) ?? true)
        .map((path) => shownPath(session.suite, engine, path));
      const left = bench.mutants.length - tried.length;
      const tally = sumOf([
        account(
          { amount: bench.mutants.length, noun: "mutant" },
          agreed(having("caught")),
          differing(having("survived", "not-run")),
          unclaimedOf(having("no-build"), `${count(having("no-build"), "mutant")} that would not build`),
          unreached.length > 0
            ? unchecked(
                left,
                `the mutants of ${listSome(unreached)}: ${engine.name} starts without reading it. Give it a "build" that makes what it starts`,
              )
            : options.time !== undefined &&
                excused(left, `${count(left, "mutant")}: --time allowed a sample of ${tried.length}`),
        ),
        bench.lack !== undefined && unclaimed(`which of the survivors never run: ${bench.lack}`),
        unreadable.length > 0 &&
          unchecked(1, `${listSome(unreadable)}: not UTF-8, or in a language that has no grammar`),
        isChanged && unloadedTally(session, engine, bench.loaded, isChanged),
        ...session.suite.known.map(
          ({ entry }) =>
            entry.engine === engine.name &&
            partlyExcused("mutants that move only what known.json excuses: they survive"),
        ),
        options.changed !== undefined && partlyExcused(`the lines that are as they were at ${options.changed}`),
      ]);
      await session.closeEngines();
      return adding({ ...draft, mutants: tried }, { tally });
    });
  });
}
