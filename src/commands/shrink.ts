import { LAWS } from "../check/laws/laws.js";
import { Attempter, bare, tallyOfAttempt } from "../fuzz/attempt.js";
import { Finds, type FindsOptions } from "../fuzz/finds.js";
import { heldToFormats } from "../fuzz/formats.js";
import { isPinningEngine, pinningRevision } from "../history/pinning-commit.js";
import { allowancesOf, knownEntries } from "../judge/allowances.js";
import { draftReport } from "../judge/draft-report.js";
import { judge } from "../judge/judge.js";
import { isOpen } from "../model/finding.js";
import { HarnessError } from "../model/harness-error.js";
import type { Report } from "../model/report.js";
import type { Scenario } from "../model/scenario.js";
import { sumOf } from "../model/tally.js";
import { lockAsEngine } from "../play/engine.js";
import type { Session, SessionOptions } from "../play/session.js";
import { readLock } from "../suite/lock.js";
import { selectOne } from "../suite/select.js";
import { SuiteFolder } from "../suite/suite-folder.js";
import { valuePaths } from "../suite/values-reader.js";
import { shellWord } from "../transport/platform.js";
import { withSession } from "./with-session.js";

export interface ShrinkOptions extends SessionOptions, FindsOptions {
  id: string;
}

/** One engine is first held against the suite's reference or its own past, and then against the determinism laws. */
async function attempters(session: Session, scenario: Scenario): Promise<(Attempter | string)[]> {
  const typed = await Attempter.of(session);
  const { first, second } = typed;
  const { reference } = session.suite.config;
  if (second) return [typed];
  if (reference !== undefined && reference !== first.name)
    return [new Attempter(session, session.engine(reference), first), typed];
  // A folder of its own, since a command that needs no lock is not held up by a bad one.
  const lock = readLock(new SuiteFolder(session.suite.folder.root), { ...session.suite.config, file: undefined });
  const entry = lock.entries.get(scenario.id);
  if (!entry || (entry.input ?? scenario.input) !== scenario.input) return [typed];
  const engines = { expected: lockAsEngine(entry.rows, valuePaths(session.suite, scenario.id)), actual: first };
  const allowances = allowancesOf(
    session.suite,
    scenario.id,
    engines,
    knownEntries(session.suite, scenario.id, first.name),
  );
  const { findings } = await judge({ scenario, engines, allowances });
  if (!findings.some((finding) => isOpen(finding) && finding.kind === "view")) return [typed];
  const earlier = isPinningEngine(session.suite, first.name) ? pinningRevision(session, first.name, scenario) : "";
  const cannot = `"${scenario.id}" fails against the lock, which cannot play a shorter scenario. Shrinking needs a second engine: --engine GOOD --engine ${shellWord(first.name)}.`;
  return typeof earlier === "string"
    ? [typed, `${cannot} ${earlier}`.trim()]
    : [new Attempter(session, earlier, first), typed, cannot];
}

/** Makes a scenario that diverges small, and writes it as a new one. */
export function shrink(options: ShrinkOptions): Promise<Report> {
  return withSession(options, { lock: false }, async (session) => {
    const scenario = selectOne(session.suite, options.id);
    const script = {
      ...scenario,
      outcomes: undefined,
      commands: scenario.commands.filter(({ kind }) => kind !== "expect"),
    };
    const choice = { laws: LAWS.map(({ id }) => id) };
    const report = draftReport(session, "shrink", []);
    for (const attempter of await attempters(session, scenario)) {
      if (typeof attempter === "string") throw new HarnessError(attempter);
      report.engines = [(attempter.second ?? attempter.first).name];
      const asWritten = await attempter.attempt(script, choice);
      report.tally = sumOf([report.tally, tallyOfAttempt(asWritten)]);
      if (attempter.comparedViews === false) report.viewsCompared = 0;
      if (!asWritten.divergence) continue;
      // A difference that heals by itself shows only at the scenario's own checkpoints, so it is cut off there first.
      const stripped = await attempter.attempt(bare((await attempter.sharpened(asWritten)).script), choice);
      report.against = attempter.second && attempter.first.name;
      await new Finds(
        session,
        attempter,
        report,
        options,
        session.suite.schema && heldToFormats(session.suite.schema.document),
      )
        .add(stripped.divergence ? stripped : asWritten, `Shrunk from ${scenario.id}`)
        .catch((error: unknown) => {
          if (!options.signal?.aborted) throw error;
        });
      for (const written of report.written ?? []) written.from = scenario.commands.length;
      return report;
    }
    if (report.viewsCompared !== 0)
      report.warnings.push(`"${scenario.id}" does not diverge, so there is nothing to shrink.`);
    return report;
  });
}
