// node bench/start.js mutants/screen [subjects]: fills list.json up with the next mutants that the suite catches.
// Those that it has stay, each in its half.

import { keyOf, type Mutant } from "./generate.js";
import { type Listed, readList, writeList } from "./list.js";
import { isCaught, runOn } from "./plant.js";
import { shuffled } from "./shuffled.js";
import { SUBJECTS, type SubjectName } from "./subjects.js";

type Verdict = "caught" | "not built" | "not started" | "timed out" | "survived";

function verdictOn(mutant: Mutant): Verdict {
  const { planted, report } = runOn(mutant, "--bail", "--timeout", "5", "--jobs", "1");
  if (!report) return planted ? "not started" : "not built";
  if (isCaught(report)) return "caught";
  return report.findings.length > 0 ? "timed out" : "survived";
}

function screen(subject: SubjectName): Listed[] {
  const { wanted } = SUBJECTS[subject];
  const all = shuffled(subject);
  const keys = all.map(({ mutant }) => keyOf(mutant));
  const positions = readList().flatMap((one) => (one.subject === subject ? keys.indexOf(keyOf(one)) : []));
  const candidates = all.slice(Math.max(-1, ...positions) + 1);
  const kept = new Map<string, Mutant>();
  for (const position of positions) {
    const listed = all[position];
    if (!listed) throw new Error(`${subject} no longer has a line that list.json names`);
    kept.set(`${listed.mutant.file}:${listed.line}`, listed.mutant);
  }
  const tally = new Map<Verdict, number>();
  for (const { mutant, line } of candidates) {
    const place = `${mutant.file}:${line}`;
    if (kept.size === wanted || kept.has(place)) continue;
    const verdict = verdictOn(mutant);
    tally.set(verdict, (tally.get(verdict) ?? 0) + 1);
    if (verdict === "caught") kept.set(place, mutant);
  }
  const screened = [...tally.values()].reduce((sum, count) => sum + count, 0);
  const verdicts = [...tally].map(([verdict, count]) => `${count} ${verdict}`).join(", ");
  console.log(`${subject}: screened ${screened} of ${candidates.length} candidates: ${verdicts}`);
  if (kept.size < wanted) throw new Error(`${subject} has fewer than ${wanted} mutants that the suite catches`);
  return [...kept.values()].map((mutant, index) => ({
    id: `${subject}-${String(index + 1).padStart(2, "0")}`,
    half: index % 2 === 0 ? "tune" : "held-out",
    ...mutant,
  }));
}

const words = process.argv.slice(2);
const subjects = Object.keys(SUBJECTS) as SubjectName[];
for (const subject of subjects.filter((name) => words.length === 0 || words.includes(name))) {
  const list = [...screen(subject), ...readList().filter((mutant) => mutant.subject !== subject)];
  writeList(subjects.flatMap((name) => list.filter((mutant) => mutant.subject === name)));
}
