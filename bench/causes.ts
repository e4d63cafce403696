// npm run bench:causes [-- words]: plants porting faults in a copy of the Python tower, and scores what `run` says.
import { spawnSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import type { SavedReport as Report } from "../src/model/report.js";
import { MORE_PORTING_FAULTS } from "./more-porting-faults.js";
import { plant } from "./plant.js";
import { PORTING_FAULTS, type PortingFault } from "./porting-faults.js";
import { firstDifferences } from "./step-by-step.js";

const ENGINES = [
  [process.execPath, "dist/tower.js"],
  ["python3", "adapters/tower/python/main.py"],
];

interface Score {
  caught: boolean;
  /** Whether every first difference of every channel, in every scenario, is placed at the very step. */
  exact: boolean;
  /** One wrong hint anywhere in the report makes it "wrong". */
  cause: "right" | "none" | "wrong";
}

function score({ name, causes, edits }: PortingFault): Score {
  const suite = plant(edits);
  const flags = ["--engine", "python", "--report", "report.json"];
  const { status } = spawnSync(process.execPath, [resolve("dist/cli.js"), "run", ...flags], { cwd: suite });
  const report: Report = JSON.parse(readFileSync(join(suite, "report.json"), "utf8"));
  const primary = report.findings.filter(({ rank }) => rank === "primary");
  const failing = [...new Set(primary.map(({ scenario }) => scenario))];
  const truth = new Map(failing.map((id) => [id, firstDifferences(suite, id, ENGINES)]));
  rmSync(suite, { recursive: true });
  const placed = primary.filter(({ scenario, channel = "", command, tick }) => {
    const moment = truth.get(scenario)?.get(channel);
    return moment !== undefined && moment.command === command && moment.tick === tick;
  });
  const hints = [...new Set(report.findings.flatMap(({ cause }) => cause?.id ?? []))];
  const cause = hints.length === 0 ? "none" : hints.every((id) => causes.includes(id)) ? "right" : "wrong";
  const cells = [
    name,
    causes.join(", ") || "none",
    `${failing.length}`,
    `${placed.length} of ${primary.length}`,
    hints.join(", ") || "none",
  ];
  console.log(`| ${cells.join(" | ")}${cause === "wrong" ? " (**wrong**)" : ""} |`);
  return { caught: status === 1, exact: primary.length > 0 && placed.length === primary.length, cause };
}

const words = process.argv.slice(2);
console.log(
  `| fault | true cause | scenarios that fail | findings at the exact step | hints |\n|${" --- |".repeat(5)}`,
);
const faults = [...PORTING_FAULTS, ...MORE_PORTING_FAULTS].filter(
  ({ name }) => words.length === 0 || words.some((word) => name.includes(word)),
);
const scores = faults.map(score);
const tally = (holds: (score: Score) => boolean): number => scores.filter(holds).length;
console.log(`
${scores.length} faults, of which ${faults.filter(({ causes }) => causes.length === 0).length} are plain slips that no cause fits.
Caught: ${tally(({ caught }) => caught)}. At the exact tick: ${tally(({ exact }) => exact)}.
Right cause: ${tally(({ cause }) => cause === "right")}. No cause: ${tally(({ cause }) => cause === "none")}. Wrong cause: ${tally(({ cause }) => cause === "wrong")}.`);
