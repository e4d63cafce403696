import type { Report } from "../../model/report.js";
import { draftReport } from "../draft-report.js";
import { liveSide } from "../judge/sides.js";
import { selectOne } from "../select.js";
import { LAWS } from "../selftest/laws.js";
import { Session, type SessionOptions } from "../session.js";
import { Attempter } from "./attempt.js";
import { attempterOf, bare } from "./contestants.js";
import { Corpus, type CorpusOptions } from "./corpus.js";

export interface ShrinkOptions extends SessionOptions, CorpusOptions {
  id: string;
}

/** One engine is first held against the suite's reference, and then against the determinism laws. */
async function attempters(session: Session): Promise<Attempter[]> {
  const typed = await attempterOf(session);
  const { reference } = session.suite.config;
  if (typed.second || reference === undefined || reference === typed.first.name) return [typed];
  return [new Attempter(session, liveSide(session.engine(reference), session.viewing), typed.first), typed];
}

/** Makes a scenario that diverges small, and writes it as a new one. */
export function shrink(options: ShrinkOptions): Promise<Report> {
  return Session.run(options, { lock: false }, async (session) => {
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
      return session.finish(report);
    }
    if (report.viewsCompared !== 0)
      report.warnings.push(`"${scenario.id}" does not diverge, so there is nothing to shrink.`);
    return session.finish(report);
  });
}
