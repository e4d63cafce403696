// npm run bench:false-causes: scores causes and grouping on faults in the TypeScript tower that are in neither half of the list.
import { rmSync } from "node:fs";
import { falseCauses } from "./mutants/false-causes.js";
import { keyOf, type Mutant } from "./mutants/generate.js";
import { readList } from "./mutants/list.js";
import { BuildFailure, type Planted, plant } from "./mutants/plant.js";
import { judge } from "./mutants/report.js";
import { shuffled } from "./mutants/shuffled.js";

const WANTED = 50;

function plantIfItBuilds(mutant: Mutant): Planted | undefined {
  try {
    return plant(mutant, { coverage: false });
  } catch (error) {
    if (error instanceof BuildFailure) return undefined;
    throw error;
  }
}

const listed = new Set(readList().map(keyOf));
const totals = { faults: 0, single: 0, withCause: 0, falselyBlamed: 0 };
console.log(`| place | operator | faults | causes | false causes |\n|${" --- |".repeat(5)}`);
// The list was drawn from the front.
for (const { mutant, line } of shuffled("typescript").reverse()) {
  if (totals.faults === WANTED) break;
  const planted = listed.has(keyOf(mutant)) ? undefined : plantIfItBuilds(mutant);
  if (!planted) continue;
  const { report } = judge(planted.suite, "run", "--timeout", "3");
  rmSync(planted.suite, { recursive: true });
  if (!report?.findings.some(({ kind }) => kind !== "timeout")) continue;
  const causes = new Set(report.findings.flatMap(({ cause }) => cause?.id ?? []));
  const wrong = falseCauses(report, planted);
  const cells = [`${mutant.file}:${line}`, mutant.operator, report.faults?.length, [...causes].join(), wrong.join()];
  console.log(`| ${cells.join(" | ")} |`);
  totals.faults++;
  totals.single += Number(report.faults?.length === 1);
  totals.withCause += Number(causes.size > 0);
  totals.falselyBlamed += Number(wrong.length > 0);
}
console.log(
  `\nOf ${totals.faults}: ${totals.single} came out as one fault, ${totals.withCause} got a cause, and ${totals.falselyBlamed} a false one.`,
);
