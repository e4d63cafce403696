import { Attempter, bare } from "../fuzz/attempt.js";
import { Corpus, type CorpusOptions } from "../fuzz/corpus.js";
import { draftReport } from "../judge/draft-report.js";
import type { Report } from "../model/report.js";
import type { Session, SessionOptions } from "../play/session.js";
import { LAWS } from "../selftest/laws.js";
import { selectOne } from "../suite/select.js";
import { withSession } from "./with-session.js";

export interface ShrinkOptions extends SessionOptions, CorpusOptions {
  id: string;
}

/** One engine is first held against the suite's reference, and then against the determinism laws. */
async function attempters(session: Session): Promise<Attempter[]> {
  const typed = await Attempter.of(session);
  const { reference } = session.suite.config;
  if (typed.second || reference === undefined || reference === typed.first.name) return [typed];
  return [new Attempter(session, session.engine(reference), typed.first), typed];
}

/** Makes a scenario that diverges small, and writes it as a new one. */
export function shrink(options: ShrinkOptions): Promise<Report> {
  return withSession(options, { lock: false }, async (session) => {
    const scenario = selectOne(session.suite, options.id);
    const script = { ...scenario, commands: scenario.commands.filter(({ kind }) => kind !== "expect") };
    const choice = { laws: LAWS.map(({ id }) => id) };
    const report = draftReport(session, "shrink", []);
    for (const attempter of await attempters(session)) {
      report.engines = [(attempter.second ?? attempter.first).name];
      const asWritten = await attempter.attempt(script, choice);
      if (attempter.comparedViews === false) report.viewsCompared = 0;
      if (!asWritten.divergence) continue;
      // A difference that heals by itself shows only at the scenario's own checkpoints, so it is cut off there first.
      const stripped = await attempter.attempt(bare((await attempter.sharpened(asWritten)).script), choice);
      report.against = attempter.second && attempter.first.name;
      await new Corpus(session, attempter, report, options)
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
