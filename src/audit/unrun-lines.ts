import type { Report } from "../model/report.js";
import type { Scenario } from "../model/scenario.js";
import type { Plan } from "../model/step.js";
import { byText } from "../model/words.js";
import type { LiveEngine } from "../play/engine.js";
import { planOf } from "../play/plan.js";
import type { Session } from "../play/session.js";
import type { SourceLine } from "../source/source-file.js";
import { type Counts, sumOfCounts } from "../trace/counts/counts.js";
import { LineCounter } from "../trace/counts/line-counter.js";
import { shownPath } from "../trace/places.js";
import { packageOf, timesCalled, timesRun } from "../trace/sources.js";

export interface LineAudit {
  lines: NonNullable<Report["lines"]>;
  lcov: string;
  /** The installed packages that the engine also runs, and whose lines are left out. */
  packages: string[];
  /** Every file that has counts. */
  counted: string[];
}

/** Runs of lines that did not run, with no line between them that did. */
function unrunRanges(lines: readonly SourceLine[], counts: Counts): [number, number][] {
  const ranges: [number, number][] = [];
  for (const [i, line] of lines.entries()) {
    if (timesRun(counts, line) > 0) continue;
    const last = ranges.at(-1);
    if (last && last[1] === lines[i - 1]?.number) last[1] = line.number;
    else ranges.push([line.number, line.number]);
  }
  return ranges;
}

/** What the scenarios run of an engine's code, and what they do not. */
export async function auditLines(
  session: Session,
  engine: LiveEngine,
  scenarios: readonly Scenario[],
  isWanted: (path: string, line: number) => boolean = () => true,
): Promise<LineAudit> {
  const counter = await LineCounter.of(session, engine);
  const jobs = Math.min(session.jobs([engine]), scenarios.length);
  const shares = Array.from({ length: jobs }, (_, job) => scenarios.filter((_one, i) => i % jobs === job));
  const plansOf = function* (share: Scenario[]): Plan {
    for (const scenario of share) yield* planOf(scenario);
  };
  const counts = sumOfCounts(await Promise.all(shares.map((share) => counter.count(plansOf(share)))));
  const own = [...counts.keys()].filter((path) => !packageOf(path));
  // Those with an underscore are the hooks that Python's installers load into every program.
  const others = [...counts.keys()].flatMap((path) => packageOf(path) ?? []).filter((name) => !name.startsWith("_"));
  const packages = own.length > 0 ? [...new Set(others)].sort(byText) : [];
  const audit: LineAudit = { lines: { run: 0, total: 0, unrun: [] }, lcov: "", packages, counted: [...counts.keys()] };
  // With none, the engine itself is an installed package.
  for (const path of (own.length > 0 ? own : [...counts.keys()]).sort(byText)) {
    const all = [...(counter.sources.of(path)?.lines.values() ?? [])].filter(({ number }) => isWanted(path, number));
    const lines = all.filter(({ number, defines }) => defines || counts.get(path)?.lines.has(number));
    const functions = all.filter(({ defines }) => defines);
    const [file, run] = [
      shownPath(session.suite, engine, path),
      lines.filter((line) => timesRun(counts, line) > 0).length,
    ];
    const uncalled = functions.filter((header) => timesCalled(counts, header) === 0);
    audit.lines.run += run;
    audit.lines.total += lines.length;
    if (run < lines.length) {
      const named = uncalled.map(({ defines = "", number }) => ({ name: defines, line: number }));
      audit.lines.unrun.push({ file, functions: named, lines: unrunRanges(lines, counts) });
    }
    const record = [
      `SF:${file}`,
      ...functions.map(({ number, defines }) => `FN:${number},${defines}:${number}`),
      ...functions.map((header) => `FNDA:${timesCalled(counts, header)},${header.defines}:${header.number}`),
      `FNF:${functions.length}\nFNH:${functions.length - uncalled.length}`,
      ...lines.map((line) => `DA:${line.number},${timesRun(counts, line)}`),
      `LF:${lines.length}\nLH:${run}\nend_of_record\n`,
    ];
    audit.lcov += record.join("\n");
  }
  return audit;
}
