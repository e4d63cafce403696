// Runs `explain` on a bug, and ranks the true place among the suspects of the first fault.
import { existsSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgsStringToArgv } from "string-argv";
import { mapJobs, run } from "./processes.js";
import { here, readJson, write } from "./suite.js";

/**
 * @typedef {{ file: string, lines: number[], function?: string }} Place
 * @typedef {{ name: string, sort: string, suite: string, scenarios?: string[], places: Place[] }} Bug
 * @typedef {{ file: string, line: number, function?: string }} Suspect
 * @typedef {{ faults?: { findings: number[] }[], findings: { suspects?: Suspect[], fix?: Suspect }[] }} Report
 */

const SCORED = ["wrong answer", "throws"];
const { HARNESS } = process.env;
const harness = HARNESS ? parseArgsStringToArgv(HARNESS) : [process.execPath, here("../../dist/cli.js")];

/** @param {Bug} bug @param {string} out The start of the names of its output and its report. @param {string[]} flags */
async function suspectsOf({ suite, scenarios = [] }, out, flags) {
  const report = `${out}.json`;
  write(`${out}.txt`, "");
  rmSync(report, { force: true });
  const words = [...scenarios, "--suite", suite, "--engine", "original", "--engine", "port", "--jobs", "1"];
  const { stdout, stderr } = await run([...harness, "explain", ...words, ...flags, "--report", report]);
  write(`${out}.txt`, stdout + stderr);
  if (!existsSync(report)) return undefined;
  const { faults, findings } = /** @type {Report} */ (readJson(report));
  return faults?.[0]?.findings.map((index) => findings[index]?.suspects).find((list) => list?.length) ?? [];
}

/** A rank counts from 1, and is 0 for a miss. @param {Bug} bug @param {Suspect[]} suspects */
function ranks({ suite, places }, suspects) {
  /** @param {string} file @param {string | number | undefined} part */
  const key = (file, part) => `${resolve(suite, file)} ${String(part).split(".").at(-1)}`;
  const lines = places.flatMap(({ file, lines }) => lines.map((line) => key(file, line)));
  const functions = places.flatMap((place) => (place.function ? [key(place.file, place.function)] : []));
  const suspected = [...new Set(suspects.map((suspect) => key(suspect.file, suspect.function)))];
  return {
    line: suspects.findIndex(({ file, line }) => lines.includes(key(file, line))) + 1,
    function: functions.length ? suspected.findIndex((name) => functions.includes(name)) + 1 : undefined,
  };
}

/** Whether the patch of `--fix`, if there is one, is on a true line. @param {Bug} bug @param {string} out */
function patchOf(bug, out) {
  const patch = /** @type {Report} */ (readJson(`${out}.json`)).findings.find(({ fix }) => fix)?.fix;
  return patch && (ranks(bug, [patch]).line === 1 ? "on a true line" : "elsewhere");
}

/** @param {number[]} ranks */
function shares(ranks) {
  /** @param {number} last */
  const within = (last) => {
    const count = ranks.filter((rank) => rank > 0 && rank <= last).length;
    return `${count} (${Math.round((100 * count) / ranks.length)}%)`;
  };
  return `first ${within(1)}, among three ${within(3)}, among five ${within(5)}, of ${ranks.length}`;
}

/** The flags of both benchmarks. */
export const OPTIONS = /** @type {const} */ ({
  folder: { type: "string" },
  out: { type: "string" },
  only: { type: "string", multiple: true },
  every: { type: "string", default: "1" },
  jobs: { type: "string", default: "1" },
  prepare: { type: "boolean" },
  fix: { type: "boolean" },
});

/** @param {string} word */
export function count(word) {
  if (!/^[1-9]\d*$/.test(word)) throw new Error(`${word} is not a count`);
  return Number(word);
}

/**
 * Prints each rank and the totals. Outputs, reports and scores.json are left in `out`.
 * @param {Bug[]} bugs @param {string} folder @param {{ out?: string, every: string, jobs: string, fix?: boolean }} options
 */
export async function score(bugs, folder, options) {
  const out = resolve(options.out ?? join(folder, "out"));
  const every = count(options.every);
  const chosen = SCORED.flatMap((sort) => bugs.filter((bug) => bug.sort === sort).filter((_, i) => i % every === 0));
  const rows = await mapJobs(chosen, count(options.jobs), async (bug) => {
    const suspects = await suspectsOf(bug, join(out, bug.name), options.fix ? ["--fix", "--time", "30"] : []);
    const row = {
      name: bug.name,
      sort: bug.sort,
      ...ranks(bug, suspects ?? []),
      patch: suspects && patchOf(bug, join(out, bug.name)),
    };
    if (!suspects) process.exitCode = 1;
    const inFunction = row.function === undefined ? "" : `function ${row.function || "-"}  `;
    console.log(
      `line ${row.line || "-"}  ${inFunction}${bug.sort.padEnd(12)}  ${bug.name}${suspects ? "" : "  NO REPORT"}`,
    );
    return row;
  });
  write(join(out, "scores.json"), rows);
  for (const sort of SCORED) {
    for (const unit of /** @type {const} */ (["line", "function"])) {
      const found = rows.flatMap((row) => (row.sort === sort ? (row[unit] ?? []) : []));
      if (found.length) console.log(`${sort}: ${unit} ${shares(found)}`);
    }
    for (const where of options.fix ? ["on a true line", "elsewhere"] : [])
      console.log(`${sort}: ${rows.filter((row) => row.sort === sort && row.patch === where).length} patches ${where}`);
  }
  console.log(`Outputs and reports are in ${out}`);
}

/** @param {string} title @param {Bug[]} bugs */
export function printSorts(title, bugs) {
  const sorts = [...new Set(bugs.map(({ sort }) => sort))].sort();
  const counts = sorts.map((sort) => `${sort} ${bugs.filter((bug) => bug.sort === sort).length}`);
  console.log(`${title}: ${bugs.length} (${counts.join(", ")})`);
}
