import { isUtf8 } from "node:buffer";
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
import type { SourceLine } from "../source/source-file.js";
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

/** The line whose count says whether an edit can matter. A constant has none in a compiled language, and a default value none in any. */
function countedWith(line: SourceLine, edit: Edit): SourceLine | undefined {
  if (line.defines) return edit.function && line.children.length === 0 ? line : undefined;
  // A case is looked at whenever its switch runs.
  const isCase = line.does.has("condition") && line.parent?.does.has("condition") && /^\s*case\b|=>|->/.test(line.text);
  return isCase ? line.parent : line.header && line;
}

/** Every edit of an engine's own files, but for its kit and its protocol loop. With `lack`, it is not known what runs. */
export async function possibleMutants(
  session: Session,
  engine: LiveEngine,
  { root, files, spec }: CopiedEngine,
  given: readonly Scenario[],
): Promise<{ mutants: PossibleMutant[]; lack?: string; unreadable: string[]; loaded: string[] }> {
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
  // A file in another encoding would not be written back as it was.
  const unreadable = paths.filter((path) => !languageOf(path) || !isUtf8(readFileSync(path)));
  const mutants = paths.flatMap((path) => {
    const [language, file, text] = [languageOf(path), sources.of(path), readFileSync(path, "utf8")];
    if (!language || !file || file.isKit || unreadable.includes(path)) return [];
    return syntaxReader
      .read(language, text, (syntax) => editsOf(syntax, language, text))
      .flatMap((edit) => {
        const line = file.lines.get(edit.line);
        if (counts && line && timesRun(counts.loop, line) > 0) return [];
        const counted = line && countedWith(line, edit);
        const reaching = scenarios.filter(
          (_, i) => !counts || !counted || timesRun(counts.each[i] as Counts, counted) > 0,
        );
        return { ...edit, path, reaching };
      });
  });
  return { mutants, lack, unreadable, loaded: paths };
}
