import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { CopiedEngine } from "../engines/copy-sources.js";
import type { Scenario } from "../model/scenario.js";
import { START } from "../model/step.js";
import { byText } from "../model/words.js";
import type { LiveEngine } from "../play/engine.js";
import { inParallel } from "../play/in-parallel.js";
import { movesOf, planOf } from "../play/plan.js";
import type { Session } from "../play/session.js";
import { type Edit, editsOf } from "../source/edits.js";
import { languageOf } from "../source/languages.js";
import { type Counts, countsBeyond } from "../trace/counts/counts.js";
import { LineCounter } from "../trace/counts/line-counter.js";
import { gather } from "../trace/no-evidence.js";
import { packageOf, Sources, syntaxReader, timesRun } from "../trace/sources.js";
import { languagesOf } from "../trace/traced-engine.js";

export interface PossibleMutant extends Edit {
  path: string;
  /** The scenarios that run its line, the shortest first. */
  reaching: Scenario[];
}

const NO_PART_OF_IT = /(^|[\\/])(\.[^\\/]+|node_modules|target|build|obj|tests?|benches)[\\/]|[._]test\.\w+$|\.d\.ts$/;

async function countsOf(
  session: Session,
  engine: LiveEngine,
  scenarios: readonly Scenario[],
): Promise<{ each: Counts[]; loop: Counts }> {
  const counter = await LineCounter.of(session, engine);
  const noise = { kind: "noise", at: START, size: 0 } as const;
  const each = await inParallel(scenarios, session.jobs([engine]), (scenario) => counter.count(planOf(scenario)));
  return { each, loop: countsBeyond(await counter.count([noise, noise]), await counter.count([noise])) };
}

/** Every edit of an engine's own files, but for its kit and its protocol loop. With `lack`, it is not known what runs. */
export async function possibleMutants(
  session: Session,
  engine: LiveEngine,
  { root, files, spec }: CopiedEngine,
  given: readonly Scenario[],
): Promise<{ mutants: PossibleMutant[]; lack?: string; noGrammar: string[] }> {
  const scenarios = given.toSorted((a, b) => movesOf(a) - movesOf(b));
  const { found: counts, lack } = await gather(() => countsOf(session, engine, scenarios));
  const copied = new Set(files.map((name) => join(root.original, name)));
  const ran = [...new Set(counts?.each.flatMap((one) => [...one.keys()]))].filter((path) => copied.has(path));
  const own = ran.some((path) => !packageOf(path)) ? ran.filter((path) => !packageOf(path)) : ran;
  const isOfIt = (name: string): boolean =>
    !NO_PART_OF_IT.test(name) && languagesOf(spec, true).some(({ files: kind }) => kind.test(name));
  const paths = (counts ? own : files.filter(isOfIt).map((name) => join(root.original, name))).sort(byText);
  const sources = new Sources();
  await sources.load(paths);
  const mutants = paths.flatMap((path) => {
    const [language, file, text] = [languageOf(path), sources.of(path), readFileSync(path, "utf8")];
    if (!language || !file || file.isKit || text.includes("\uFFFD")) return [];
    return syntaxReader
      .read(language, text, (syntax) => editsOf(syntax, language, text))
      .flatMap((edit) => {
        const line = file.lines.get(edit.line);
        if (counts && line && timesRun(counts.loop, line) > 0) return [];
        // A constant has no count of its own in a compiled language, and a default value none in any.
        const isCounted = counts && line?.header && !line.defines;
        const reaching = scenarios.filter((_, i) => !isCounted || timesRun(counts.each[i] as Counts, line) > 0);
        return { ...edit, path, reaching };
      });
  });
  return { mutants, lack, noGrammar: paths.filter((path) => !languageOf(path)) };
}
