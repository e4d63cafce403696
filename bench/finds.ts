// npm run bench:finds [-- words]: whole campaigns on the Python tower, for how many bugs they find and how many finds they write.
import { spawnSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import type { SavedReport } from "../src/model/report.js";
import { MACHINE } from "./measure.js";
import { type Edit, plant } from "./plant.js";
import { CAMPAIGNS } from "./unscripted-faults.js";

const CLI = resolve("dist/cli.js");
const PAIR = ["--engine", "ts", "--engine", "python"];

const harness = (suite: string, ...words: string[]): number | null =>
  spawnSync(process.execPath, [CLI, ...words], { cwd: suite }).status;

/** Whether some find still fails where this is the only bug. */
function isFound(edit: Edit, campaign: string): boolean {
  const alone = plant([edit]);
  for (const part of ["scenarios", "fixtures"]) spawnSync("cp", ["-r", join(campaign, part), alone]);
  const status = harness(alone, "diff", "corpus", ...PAIR);
  rmSync(alone, { recursive: true });
  return status === 1;
}

const words = process.argv.slice(2);
const totals = { bugs: 0, found: 0, finds: 0 };
console.log(`${MACHINE}\n\n| campaign | runs | bugs | found | finds written |\n|${" --- |".repeat(5)}`);
for (const { name, edits, flags = [] } of CAMPAIGNS.filter(
  (one) => words.length === 0 || words.some((word) => one.name.includes(word)),
)) {
  const suite = plant(edits);
  if (harness(suite, "run", "--engine", "python") !== 0)
    throw new Error(`The bundled suite catches "${name}", so it is no test of the fuzzer.`);
  harness(suite, "fuzz", ...PAIR, "--seed", "1", "--time", "60", ...flags, "--report", "report.json");
  const { campaign, written = [] }: SavedReport = JSON.parse(readFileSync(join(suite, "report.json"), "utf8"));
  const found = edits.filter((edit) => isFound(edit, suite)).length;
  rmSync(suite, { recursive: true });
  console.log(`| ${[name, campaign?.runs, edits.length, found, written.length].join(" | ")} |`);
  [totals.bugs, totals.found, totals.finds] = [
    totals.bugs + edits.length,
    totals.found + found,
    totals.finds + written.length,
  ];
}
console.log(
  `\nFound ${totals.found} of ${totals.bugs}, with ${(totals.finds / totals.found).toFixed(2)} finds for each.`,
);
